file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pinscope_test(gui SOURCES ${sources} PRIVATE pinscope_window Qt6::Test)
set_target_properties(gui_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

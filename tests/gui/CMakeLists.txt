file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pinscope_test(gui SOURCES ${sources} PRIVATE pinscope_window Qt6::Test)

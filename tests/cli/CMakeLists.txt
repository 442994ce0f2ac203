file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
pinscope_test(cli SOURCES ${sources} PRIVATE pinscope_lesson)

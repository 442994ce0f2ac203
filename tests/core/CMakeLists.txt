file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
pinscope_test(core SOURCES ${sources} PRIVATE pinscope_footprint)

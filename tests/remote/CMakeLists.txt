file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
pinscope_test(remote SOURCES ${sources} PRIVATE pinscope_remote)
add_dependencies(remote_tests subject boost_subject)

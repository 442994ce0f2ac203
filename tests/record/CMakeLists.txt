# Small CUDA programs for the tests to record, on the fake driver.
foreach(name subject boost_subject guarded_subject rare_subject timed_subject)
    add_executable(${name} ${name}.cpp)
    target_link_libraries(${name} PRIVATE fake_cuda cuda_headers Threads::Threads ${CMAKE_DL_LIBS})
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
    target_compile_options(${name} PRIVATE -g)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endforeach()

# Where Python installs a framework, so that it is not taken for the user's code.
add_library(worker MODULE worker.cpp)
target_link_libraries(worker PRIVATE fake_cuda cuda_headers Threads::Threads)
set_target_properties(worker PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/site-packages/jaxlib)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
pinscope_test(record SOURCES ${sources} PRIVATE pinscope_boost pinscope_capture)
add_dependencies(record_tests worker subject boost_subject guarded_subject rare_subject timed_subject)

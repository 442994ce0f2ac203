# A small CUDA program for the tests to record, on the fake driver.
add_executable(subject subject.cpp)
target_link_libraries(subject PRIVATE fake_cuda cuda_headers Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(subject PRIVATE -g)
set_target_properties(subject PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

pinscope_test(record SOURCES record_test.cpp python_test.cpp)
add_dependencies(record_tests subject)

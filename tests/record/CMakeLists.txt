# Small CUDA programs for the tests to record, on the fake driver.
foreach(name subject rare_subject)
    add_executable(${name} ${name}.cpp)
    target_link_libraries(${name} PRIVATE fake_cuda cuda_headers Threads::Threads ${CMAKE_DL_LIBS})
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
    target_compile_options(${name} PRIVATE -g)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
pinscope_test(record SOURCES ${sources} PRIVATE pinscope_record)
add_dependencies(record_tests subject rare_subject)

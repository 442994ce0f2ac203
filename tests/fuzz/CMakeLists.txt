add_library(fuzz_entry OBJECT main.cpp read_anything.cpp)
target_link_libraries(fuzz_entry PUBLIC pinscope_import pinscope_report)

if(PINSCOPE_SANITIZE MATCHES fuzzer)
    add_executable(fuzz_open)
    target_link_libraries(fuzz_open PRIVATE fuzz_entry)
    target_link_options(fuzz_open PRIVATE -fsanitize=fuzzer)
    set_target_properties(fuzz_open PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endif()

find_package(GTest REQUIRED)
include(GoogleTest)

# Tests gain nothing from the optimiser, which doubles their build time.
add_compile_options(-O0)

function(pinscope_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PRIVATE;PROPERTIES")
    add_executable(${name}_tests ${arg_SOURCES})
    target_link_libraries(${name}_tests PRIVATE ${arg_PRIVATE} test_support GTest::gmock_main)
    set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
    add_dependencies(${name}_tests programs)
    gtest_discover_tests(${name}_tests TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
        NO_PRETTY_VALUES PROPERTIES LABELS ${name} ${arg_PROPERTIES})
endfunction()

add_test(NAME bench.Scripts COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/bench/scripts_test.py)

add_subdirectory(support)
add_subdirectory(core)
add_subdirectory(cli)
add_subdirectory(import)
add_subdirectory(fuzz)
add_subdirectory(install)
# A sanitizer's runtime must be in a program from its start, and Python has none.
if(NOT PINSCOPE_SANITIZE)
    add_subdirectory(python)
endif()
if(PINSCOPE_GUI)
    add_subdirectory(gui)
    add_subdirectory(bench)
endif()
if(PINSCOPE_MEASURING)
    add_subdirectory(fake)
    add_subdirectory(library)
    add_subdirectory(record)
    add_subdirectory(programs)
    add_subdirectory(gpu)
endif()

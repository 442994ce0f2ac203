pinscope_library(test_support
    SOURCES constructed.cpp followed_memory.cpp known_programs.cpp lab_samples.cpp orders.cpp program.cpp
        replays.cpp schedule_notation.cpp simulated.cpp ssh_server.cpp
    PUBLIC pinscope_report pinscope_sweep pinscope_events pinscope_import pinscope_own GTest::gmock nlohmann_json::nlohmann_json)
target_compile_definitions(test_support PUBLIC
    PINSCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" PINSCOPE_CMAKE="${CMAKE_COMMAND}"
    PINSCOPE_SANITIZER_FLAG="${PINSCOPE_SANITIZER_FLAG}")

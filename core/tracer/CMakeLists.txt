file(GLOB sources CONFIGURE_DEPENDS *.cpp deep/*.cpp guard/*.cpp sampling/*.cpp stacks/*.cpp)
pinscope_library(pinscope_capture SOURCES ${sources} PUBLIC pinscope_events cuda_headers)
# Its callbacks run in every call of the program, so the compiler may inline across all its files.
set_target_properties(pinscope_capture PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(pinscope_capture PRIVATE -fno-semantic-interposition)

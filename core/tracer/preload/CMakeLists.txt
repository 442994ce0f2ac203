# It enters every process of a job under --guard-reads, so it needs neither a C++ runtime nor a sanitizer's.
add_library(pinscope-guard MODULE wrappers.cpp)
target_include_directories(pinscope-guard PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(pinscope-guard PRIVATE -fno-sanitize=all -fno-exceptions -U_FORTIFY_SOURCE)
target_link_options(pinscope-guard PRIVATE -fno-sanitize=all LINKER:--as-needed)
target_link_libraries(pinscope-guard PRIVATE ${CMAKE_DL_LIBS})
pinscope_helper_library(pinscope-guard)

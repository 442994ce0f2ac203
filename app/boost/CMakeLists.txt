# It enters every process of a job, so it needs neither a C++ runtime nor a sanitizer's. Its dlsym must end in a
# tail call, so it is always optimised.
add_library(pinscope-boost MODULE preload.cpp)
target_include_directories(pinscope-boost PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(pinscope-boost PRIVATE -O2 -fno-sanitize=all -fno-exceptions -U_GLIBCXX_ASSERTIONS
    -fvisibility=hidden)
target_link_options(pinscope-boost PRIVATE -fno-sanitize=all LINKER:--as-needed,-Bsymbolic)
target_link_libraries(pinscope-boost PRIVATE ${CMAKE_DL_LIBS})
pinscope_helper_library(pinscope-boost)

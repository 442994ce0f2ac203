pinscope_library(pinscope_base
    SOURCES child_process.cpp cuda_folders.cpp encoding.cpp file.cpp host_system.cpp inheritance.cpp
        install_paths.cpp preload.cpp processes.cpp shared_library.cpp text.cpp units.cpp
    # fmt's shared library would load the C++ runtime, even for a program that has its own.
    PUBLIC fmt::fmt-header-only Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(pinscope_base PUBLIC PINSCOPE_VERSION="${PROJECT_VERSION}"
    PRIVATE PINSCOPE_CUDA_ROOT="${PINSCOPE_CUDA_ROOT}")

# The tracer links only some of these files, and must not need the libraries of the others.
if(NOT CMAKE_UNITY_BUILD_BATCH_SIZE STREQUAL "0")
    set_target_properties(pinscope_base PROPERTIES UNITY_BUILD OFF)
endif()

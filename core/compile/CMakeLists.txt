pinscope_library(pinscope_compile
    SOURCES binaries.cpp compile.cpp nvrtc.cpp ptx.cpp
    PUBLIC pinscope_own
    PRIVATE cuda_headers PkgConfig::libelf PkgConfig::zstd)
target_compile_definitions(pinscope_compile PRIVATE PINSCOPE_CUDA_ROOT="${PINSCOPE_CUDA_ROOT}")

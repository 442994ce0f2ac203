pinscope_library(pinscope_own SOURCES guess.cpp setup.cpp signature.cpp source.cpp PUBLIC pinscope_lab PRIVATE nlohmann_json::nlohmann_json)

if(NOT PINSCOPE_MEASURING)
    return()
endif()

pinscope_library(pinscope_compile
    SOURCES binaries.cpp compile.cpp nvrtc.cpp ptx.cpp
    PUBLIC pinscope_own
    PRIVATE cuda_headers PkgConfig::libelf PkgConfig::zstd)

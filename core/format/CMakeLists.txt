pinscope_library(pinscope_format
    SOURCES chunks.cpp lab_chunks.cpp output_file.cpp pinscope_file.cpp
    PUBLIC pinscope_lab
    PRIVATE pinscope_events nlohmann_json::nlohmann_json PkgConfig::zstd PkgConfig::xxhash)

pinscope_library(pinscope_format
    SOURCES chunks.cpp lab_chunks.cpp output_file.cpp pinscope_file.cpp recording_chunks.cpp
    PUBLIC pinscope_lab pinscope_events
    PRIVATE nlohmann_json::nlohmann_json PkgConfig::zstd PkgConfig::xxhash)

# The tracer links the events, and must not need the libraries of the file.
pinscope_library(pinscope_events SOURCES code_builder.cpp handles.cpp trace_builder.cpp PUBLIC pinscope_trace)
pinscope_library(pinscope_format
    SOURCES chunks.cpp lab_chunks.cpp output_file.cpp overwriting.cpp pinscope_file.cpp recording_chunks.cpp
    PUBLIC pinscope_lab pinscope_events
    PRIVATE nlohmann_json::nlohmann_json PkgConfig::zstd PkgConfig::xxhash)

pinscope_library(pinscope_symbols
    SOURCES frame_resolver.cpp module_symbols.cpp source_files.cpp
    PUBLIC pinscope_events
    PRIVATE PkgConfig::libdw)

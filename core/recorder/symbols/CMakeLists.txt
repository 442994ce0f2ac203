pinscope_library(pinscope_symbols
    SOURCES frame_resolver.cpp module_symbols.cpp sample_resolver.cpp source_files.cpp unwinder.cpp
    PUBLIC pinscope_events
    PRIVATE PkgConfig::libdw)

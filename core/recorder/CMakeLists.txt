pinscope_library(pinscope_record
    SOURCES frame_worker.cpp listener.cpp recording_files.cpp session.cpp
    PUBLIC pinscope_sweep pinscope_symbols)

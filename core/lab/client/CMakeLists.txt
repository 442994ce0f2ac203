pinscope_library(pinscope_sweep SOURCES calibration.cpp measuring_process.cpp recorded.cpp PUBLIC pinscope_format)

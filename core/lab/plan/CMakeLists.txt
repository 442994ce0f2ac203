pinscope_library(pinscope_footprint SOURCES batches.cpp footprint.cpp PUBLIC pinscope_lab)

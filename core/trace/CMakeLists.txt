pinscope_library(pinscope_trace SOURCES kinds.cpp trace.cpp PUBLIC pinscope_base)

pinscope_library(pinscope_trace SOURCES kinds.cpp ownership.cpp stacks.cpp trace.cpp PUBLIC pinscope_base)

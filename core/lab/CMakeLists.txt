pinscope_library(pinscope_lab
    SOURCES footprint.cpp mode.cpp plan.cpp results.cpp sampling.cpp
    PUBLIC pinscope_trace pinscope_kernels)

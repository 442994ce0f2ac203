pinscope_library(pinscope_lab
    SOURCES argument.cpp mode.cpp own_kernel.cpp plan.cpp results.cpp sampling.cpp
    PUBLIC pinscope_trace pinscope_kernels)

pinscope_library(pinscope_cuda
    SOURCES context.cpp driver.cpp error.cpp memory.cpp module.cpp pinned_pool.cpp staged_copier.cpp
            staging_lane.cpp stream.cpp
    PUBLIC pinscope_base
    PRIVATE cuda_headers)

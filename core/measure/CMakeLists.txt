pinscope_library(pinscope_measure
    SOURCES diagnose.cpp host_arrays.cpp host_system.cpp link_watch.cpp machine_probe.cpp pass.cpp pass_tracer.cpp
            point_buffers.cpp runner.cpp workbench.cpp
    PUBLIC pinscope_cuda pinscope_lab pinscope_capture
    PRIVATE pinscope_kernel_images)

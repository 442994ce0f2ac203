# Linking the fake makes it the libcuda that is found at run time. tests/gpu runs cuda_test.cpp on a real one.
pinscope_test(library
    SOURCES cuda_test.cpp fake_driver_test.cpp host_system_test.cpp
    PRIVATE pinscope_measure pinscope_kernel_images fake_cuda)

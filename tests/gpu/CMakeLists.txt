file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
pinscope_test(gpu
    SOURCES ${sources} ../library/cuda_test.cpp ../cli/own_kernel_test.cpp
    PRIVATE pinscope_measure pinscope_kernel_images
    PROPERTIES RUN_SERIAL ON)
target_compile_definitions(gpu_tests PRIVATE ON_THE_GPU)

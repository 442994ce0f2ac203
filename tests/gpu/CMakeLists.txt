file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
pinscope_test(gpu
    SOURCES ${sources} ../library/cuda_test.cpp
    PRIVATE pinscope_measure pinscope_kernel_images
    PROPERTIES RUN_SERIAL ON)

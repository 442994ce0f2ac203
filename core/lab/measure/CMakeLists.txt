file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pinscope_library(pinscope_measure
    SOURCES ${sources}
    PUBLIC pinscope_cuda pinscope_footprint pinscope_capture pinscope_compile
    PRIVATE pinscope_kernel_images)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pinscope_library(pinscope_cuda SOURCES ${sources} PUBLIC pinscope_base PRIVATE cuda_headers)

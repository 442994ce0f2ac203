add_library(pinscope-inject MODULE block.cpp connection.cpp nvtx.cpp tracer.cpp)
target_link_libraries(pinscope-inject PRIVATE pinscope_capture)
pinscope_guest_library(pinscope-inject)

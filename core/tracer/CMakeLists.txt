file(GLOB sources CONFIGURE_DEPENDS *.cpp deep/*.cpp sampling/*.cpp stacks/*.cpp)
pinscope_library(pinscope_capture SOURCES ${sources} PUBLIC pinscope_events cuda_headers)

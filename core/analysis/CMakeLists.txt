file(GLOB sources CONFIGURE_DEPENDS *.cpp findings/*.cpp graph/*.cpp steps/*.cpp)
pinscope_library(pinscope_analysis
    SOURCES ${sources}
    PUBLIC pinscope_lab)

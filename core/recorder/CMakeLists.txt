file(GLOB sources CONFIGURE_DEPENDS *.cpp job/*.cpp)
pinscope_library(pinscope_record SOURCES ${sources} PUBLIC pinscope_sweep pinscope_symbols)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pinscope_program(pinscope FOLDER bin COMPONENT cli
    SOURCES ${sources}
    PRIVATE pinscope_remote pinscope_import CLI11::CLI11)
# Loading the C++ runtime would be a fifth of what `boost` adds to a run.
pinscope_own_cxx_runtime(pinscope)

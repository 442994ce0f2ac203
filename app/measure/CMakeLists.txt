pinscope_program(pinscope-measure FOLDER ${PINSCOPE_HELPER_DIR} COMPONENT cli
    SOURCES main.cpp PRIVATE pinscope_measure pinscope_format)
# A bundled C++ runtime would be forced on NVIDIA's libraries too.
pinscope_own_cxx_runtime(pinscope-measure)

pinscope_program(signal-witness FOLDER ${PINSCOPE_HELPER_DIR} COMPONENT cli SOURCES main.cpp PRIVATE pinscope_base)
# Two start beside every program, and loading the C++ runtime would be most of that time.
pinscope_own_cxx_runtime(signal-witness)

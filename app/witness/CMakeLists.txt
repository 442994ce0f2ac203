pinscope_program(signal-witness FOLDER ${PINSCOPE_HELPER_DIR} COMPONENT cli SOURCES main.cpp PRIVATE pinscope_base)

pinscope_program(pinscope-measure FOLDER ${PINSCOPE_HELPER_DIR} SOURCES main.cpp PRIVATE pinscope_measure pinscope_format)

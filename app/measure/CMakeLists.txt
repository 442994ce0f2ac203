pinscope_program(pinscope-measure FOLDER ${PINSCOPE_HELPER_DIR} COMPONENT cli
    SOURCES main.cpp PRIVATE pinscope_measure pinscope_format)

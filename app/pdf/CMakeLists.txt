pinscope_program(pinscope-pdf FOLDER ${PINSCOPE_HELPER_DIR} COMPONENT window
    SOURCES main.cpp PRIVATE Qt6::Gui Qt6::Svg)

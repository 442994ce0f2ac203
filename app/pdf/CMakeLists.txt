pinscope_program(pinscope-pdf FOLDER ${PINSCOPE_HELPER_DIR} COMPONENT window
    SOURCES main.cpp chapter.cpp figure.cpp PRIVATE Qt6::Gui Qt6::Svg)
target_include_directories(pinscope-pdf PRIVATE ${PROJECT_SOURCE_DIR})

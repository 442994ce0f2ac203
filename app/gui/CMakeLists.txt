set(CMAKE_AUTOMOC ON)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.hpp)
list(FILTER sources EXCLUDE REGEX /main.cpp$)
pinscope_library(pinscope_window
    SOURCES ${sources}
    PUBLIC pinscope_remote pinscope_import Qt6::Widgets Qt6::Svg QCustomPlotQt6::QCustomPlotQt6)
target_compile_definitions(pinscope_window PUBLIC QCUSTOMPLOT_USE_LIBRARY)

pinscope_program(pinscope-gui FOLDER bin COMPONENT window SOURCES main.cpp PRIVATE pinscope_window)

set(CMAKE_AUTOMOC ON)

pinscope_library(pinscope_window
    SOURCES main_window.cpp
            common/axes.cpp common/page.hpp common/style.cpp common/table_view.cpp common/timeline_plot.cpp
            lab/lab_controls.cpp lab/lab_page.cpp lab/lab_results.cpp lab/point_card.cpp lab/split_plot.cpp
            lab/sweep_plot.cpp
    PUBLIC pinscope_report pinscope_sweep Qt6::Widgets QCustomPlotQt6::QCustomPlotQt6)
target_compile_definitions(pinscope_window PUBLIC QCUSTOMPLOT_USE_LIBRARY)

pinscope_program(pinscope-gui FOLDER bin SOURCES main.cpp PRIVATE pinscope_window)

pinscope_library(pinscope_analysis
    SOURCES analysis.cpp lab_analysis.cpp observation.cpp timeline.cpp totals.cpp verdict.cpp
    PUBLIC pinscope_lab)

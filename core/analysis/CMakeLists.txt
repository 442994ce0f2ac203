pinscope_library(pinscope_analysis
    SOURCES analysis.cpp copy_facts.cpp cost_model.cpp lab_analysis.cpp process_work.cpp recording_analysis.cpp
        site_table.cpp observation.cpp timeline.cpp totals.cpp verdict.cpp
    PUBLIC pinscope_lab)

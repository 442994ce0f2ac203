pinscope_library(pinscope_report
    SOURCES csv_report.cpp json_recording.cpp json_report.cpp recording_tables.cpp
        lab_table.cpp report.cpp table.cpp text_report.cpp
    PUBLIC pinscope_analysis
    PRIVATE pinscope_format nlohmann_json::nlohmann_json)

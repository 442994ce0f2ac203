pinscope_library(pinscope_own SOURCES setup.cpp source.cpp PUBLIC pinscope_lab PRIVATE nlohmann_json::nlohmann_json)

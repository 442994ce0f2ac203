file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pinscope_library(pinscope_report
    SOURCES ${sources}
    PUBLIC pinscope_analysis
    PRIVATE pinscope_format nlohmann_json::nlohmann_json)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pinscope_library(pinscope_boost SOURCES ${sources} PUBLIC pinscope_record pinscope_report PRIVATE nlohmann_json::nlohmann_json)

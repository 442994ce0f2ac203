file(GLOB sources CONFIGURE_DEPENDS *.cpp agent/*.cpp)
pinscope_library(pinscope_remote SOURCES ${sources} PUBLIC pinscope_lesson
    PRIVATE nlohmann_json::nlohmann_json PkgConfig::libelf PkgConfig::xxhash)

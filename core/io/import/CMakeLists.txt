file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pinscope_library(pinscope_import SOURCES ${sources} PUBLIC pinscope_format PRIVATE SQLite::SQLite3 ZLIB::ZLIB)

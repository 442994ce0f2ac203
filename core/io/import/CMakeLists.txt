find_path(protozero_headers protozero/pbf_reader.hpp REQUIRED)
add_library(protozero INTERFACE)
target_include_directories(protozero SYSTEM INTERFACE ${protozero_headers})

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pinscope_library(pinscope_import SOURCES ${sources} PUBLIC pinscope_format
    PRIVATE protozero SQLite::SQLite3 ZLIB::ZLIB)

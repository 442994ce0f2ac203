pinscope_test(import
    SOURCES bad_input_test.cpp export_test.cpp fixtures.cpp import_test.cpp right_picture_test.cpp xla_test.cpp
        ../fuzz/read_anything.cpp
    PRIVATE protozero SQLite::SQLite3 ZLIB::ZLIB)

file(GLOB advice_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/advice/*_advice.*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${advice_files})
foreach(file ${advice_files})
    file(READ ${file} text)
    cmake_path(GET file FILENAME name)
    string(APPEND programs "read_library(\"${name}\", R\"program(${text})program\"),\n")
endforeach()
configure_file(built_in.cpp.in built_in.cpp @ONLY)
# Alone, so that a change of advice compiles nothing else.
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/built_in.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pinscope_library(pinscope_advice
    SOURCES ${sources} ${CMAKE_CURRENT_BINARY_DIR}/built_in.cpp
    PUBLIC pinscope_analysis)

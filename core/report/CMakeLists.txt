file(GLOB sources CONFIGURE_DEPENDS *.cpp pictures/*.cpp)

file(GLOB wording_files CONFIGURE_DEPENDS wording/*.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${wording_files})
foreach(file ${wording_files})
    file(READ ${file} text)
    string(APPEND wording "${text}\n")
endforeach()
configure_file(wording_text.cpp.in wording_text.cpp @ONLY)
# Alone, so that a change of wording compiles nothing else.
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/wording_text.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/wording_text.cpp)

pinscope_library(pinscope_report
    SOURCES ${sources}
    PUBLIC pinscope_advice
    PRIVATE pinscope_format nlohmann_json::nlohmann_json)

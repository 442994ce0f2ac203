# In the order of trace::Framework.
foreach(file cuda_fixes.cu pycuda_fixes.py torch_fixes.py cupy_fixes.py numba_fixes.py jax_fixes.py)
    file(READ ${PROJECT_SOURCE_DIR}/resources/fixes/${file} text)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/fixes/${file})
    string(APPEND programs "R\"program(${text})program\",")
endforeach()
configure_file(fixes_programs.cpp.in fixes_programs.cpp @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)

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
    SOURCES ${sources} ${CMAKE_CURRENT_BINARY_DIR}/fixes_programs.cpp
    PUBLIC pinscope_analysis
    PRIVATE pinscope_format nlohmann_json::nlohmann_json)

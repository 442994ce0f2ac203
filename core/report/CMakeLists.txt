# In the order of trace::Framework.
foreach(file cuda_fixes.cu pycuda_fixes.py torch_fixes.py cupy_fixes.py numba_fixes.py jax_fixes.py)
    file(READ ${PROJECT_SOURCE_DIR}/resources/fixes/${file} text)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/fixes/${file})
    string(APPEND programs "R\"program(${text})program\",")
endforeach()
configure_file(fixes_programs.cpp.in fixes_programs.cpp @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pinscope_library(pinscope_report
    SOURCES ${sources} ${CMAKE_CURRENT_BINARY_DIR}/fixes_programs.cpp
    PUBLIC pinscope_analysis
    PRIVATE pinscope_format nlohmann_json::nlohmann_json)

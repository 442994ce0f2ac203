# A file in findings/checks is a finding, and needs no mention anywhere else.
file(GLOB checks CONFIGURE_DEPENDS findings/checks/*.cpp)
foreach(check ${checks})
    cmake_path(GET check STEM name)
    string(APPEND declarations "Descriptor ${name}();\n")
    string(APPEND descriptors "check::${name}(), ")
endforeach()
configure_file(findings/checks.hpp.in generated/checks.hpp @ONLY)
configure_file(findings/descriptors.cpp.in descriptors.cpp @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp findings/*.cpp graph/*.cpp steps/*.cpp timeline/*.cpp)
pinscope_library(pinscope_analysis
    SOURCES ${sources} ${checks} ${CMAKE_CURRENT_BINARY_DIR}/descriptors.cpp
    PUBLIC pinscope_lab)
target_include_directories(pinscope_analysis PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

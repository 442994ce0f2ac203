# It enters other people's processes, so it brings its own C++ runtime and exports two names.
add_library(pinscope-inject MODULE connection.cpp nvtx.cpp tracer.cpp)
target_link_libraries(pinscope-inject PRIVATE pinscope_capture)
if(NOT PINSCOPE_SANITIZE)
    target_link_options(pinscope-inject PRIVATE -static-libstdc++ -static-libgcc)
endif()
target_link_options(pinscope-inject PRIVATE
    LINKER:--as-needed,--gc-sections,-z,nodelete
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(pinscope-inject PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${PINSCOPE_HELPER_DIR})
add_dependencies(programs pinscope-inject)
install(TARGETS pinscope-inject DESTINATION ${PINSCOPE_HELPER_DIR})

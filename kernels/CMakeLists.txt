pinscope_library(pinscope_kernels SOURCES catalog.cpp reference.cpp)

# Users start their own kernels from these.
file(GLOB starting_points CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cu *.cuh shapes.hpp)
pinscope_data(kernels ${starting_points})

if(NOT PINSCOPE_MEASURING)
    return()
endif()

# Machine code for each GPU family from Turing on, so that nothing is compiled at run time,
# and PTX for families newer than the toolkit.
execute_process(COMMAND ${NVCC} --list-gpu-code OUTPUT_VARIABLE known_targets)
string(REGEX MATCHALL "sm_(75|[89]0|[1-9][0-9]0)" families "${known_targets}")
list(TRANSFORM families REPLACE "sm_(.*)" "-gencode=arch=compute_\\1,code=sm_\\1")
set(nvcc_flags -std=c++17 ${families} -gencode=arch=compute_75,code=compute_75)
if(PINSCOPE_WERROR)
    list(APPEND nvcc_flags -Werror=all-warnings)
endif()

foreach(stem upload download both_ways index saxpy reduce stencil strided gather reuse latency)
    set(fatbin ${CMAKE_CURRENT_BINARY_DIR}/${stem}.fatbin)
    add_custom_command(OUTPUT ${fatbin}
        COMMAND ${NVCC} -fatbin ${nvcc_flags} -o ${fatbin} ${stem}.cu
        DEPENDS ${stem}.cu common.cuh shapes.hpp
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        VERBATIM)
    list(APPEND fatbins ${fatbin})
    string(APPEND embeddings "EMBED(${stem}, \"${fatbin}\")\n")
    string(APPEND entries "{\"${stem}\", image_${stem}}, ")
endforeach()

configure_file(images.cpp.in images.cpp @ONLY)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/images.cpp PROPERTIES OBJECT_DEPENDS "${fatbins}")
pinscope_library(pinscope_kernel_images SOURCES ${CMAKE_CURRENT_BINARY_DIR}/images.cpp PUBLIC pinscope_kernels)
# ccache does not see through .incbin.
set_target_properties(pinscope_kernel_images PROPERTIES CXX_COMPILER_LAUNCHER "")

# Programs for the GPU tests and benchmarks to record, built as their users would build them.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cu ../bench/*.cu ${PROJECT_SOURCE_DIR}/resources/advice/*.cu)
list(FILTER sources EXCLUDE REGEX own_kernels)
set(flags -std=c++17 -g -O2 -arch=sm_75)
if(PINSCOPE_WERROR)
    list(APPEND flags -Werror=all-warnings)
endif()
foreach(source ${sources})
    cmake_path(GET source STEM name)
    set(program ${PROJECT_BINARY_DIR}/tests/bin/${name})
    set(libraries "")
    if(name MATCHES "followed_memory|_copies$")
        set(libraries -lcuda)
    endif()
    add_custom_command(OUTPUT ${program} COMMAND ${NVCC} ${flags} -o ${program} ${source} ${libraries}
        DEPENDS ${source} ${PROJECT_SOURCE_DIR}/resources/advice/harness.cuh VERBATIM)
    list(APPEND cuda_programs ${program})
endforeach()
# On the shared runtime, with a default stream for each thread.
set(program ${PROJECT_BINARY_DIR}/tests/bin/random_copies_per_thread)
add_custom_command(OUTPUT ${program} COMMAND ${NVCC} ${flags} -cudart shared --default-stream per-thread -o ${program}
    ${CMAKE_CURRENT_SOURCE_DIR}/random_copies.cu -lcuda -Xlinker -rpath,${PINSCOPE_CUDA_ROOT}/lib64:${PINSCOPE_CUDA_ROOT}/lib
    DEPENDS random_copies.cu VERBATIM)
list(APPEND cuda_programs ${program})
foreach(form 90.cubin 75.cubin 90.fatbin 75.ptx)
    string(REGEX REPLACE "(.*)\\.(.*)" "-arch=sm_\\1;-\\2" options ${form})
    set(compiled ${PROJECT_BINARY_DIR}/tests/bin/own_kernels.${form})
    add_custom_command(OUTPUT ${compiled} COMMAND ${NVCC} ${options} -o ${compiled} ${CMAKE_CURRENT_SOURCE_DIR}/own_kernels.cu
        DEPENDS own_kernels.cu VERBATIM)
    list(APPEND cuda_programs ${compiled})
endforeach()
add_custom_target(cuda_programs ALL DEPENDS ${cuda_programs})

add_library(cupti_floor MODULE ../bench/cupti_floor.cpp)
target_link_libraries(cupti_floor PRIVATE pinscope_capture)
add_library(inner_time MODULE ../bench/inner_time.cpp)
target_link_libraries(inner_time PRIVATE pinscope_base cuda_headers)
set_target_properties(cupti_floor inner_time PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

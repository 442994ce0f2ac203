# Finds nvcc and the CUDA and CUPTI headers. No NVIDIA library is linked: all are loaded at run time.
# Sets PINSCOPE_MEASURING and defines the target cuda_headers.

set(PINSCOPE_MEASURING OFF)
set(missing "it was switched off with PINSCOPE_CUDA=OFF")

if(PINSCOPE_CUDA)
    find_program(NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATH_SUFFIXES bin PATHS /usr/local/cuda)
    set(missing "no CUDA toolkit was found (put nvcc on PATH, or set CUDA_HOME)")
endif()

if(PINSCOPE_CUDA AND NVCC)
    file(REAL_PATH ${NVCC} real_nvcc)
    cmake_path(GET real_nvcc PARENT_PATH nvcc_folder)
    cmake_path(GET nvcc_folder PARENT_PATH PINSCOPE_CUDA_ROOT)
    set(header_folders include targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include extras/CUPTI/include)
    find_path(CUDA_INCLUDE cuda.h HINTS ${PINSCOPE_CUDA_ROOT} PATH_SUFFIXES ${header_folders})
    find_path(CUPTI_INCLUDE cupti.h HINTS ${PINSCOPE_CUDA_ROOT} PATH_SUFFIXES ${header_folders})
    execute_process(COMMAND ${NVCC} --version OUTPUT_VARIABLE nvcc_banner)
    string(REGEX MATCH "release ([0-9]+\\.[0-9]+)" _ "${nvcc_banner}")

    if(NOT CMAKE_MATCH_1 VERSION_GREATER_EQUAL 12.0)
        set(missing "${NVCC} is older than CUDA 12.0")
    elseif(NOT CUDA_INCLUDE OR NOT CUPTI_INCLUDE)
        set(missing "the toolkit in ${PINSCOPE_CUDA_ROOT} lacks cuda.h or cupti.h")
    else()
        set(PINSCOPE_MEASURING ON)
        add_library(cuda_headers INTERFACE)
        target_include_directories(cuda_headers SYSTEM INTERFACE ${CUDA_INCLUDE} ${CUPTI_INCLUDE})
    endif()
endif()

# ./run repeats this notice on every start.
set(notice_file ${PROJECT_BINARY_DIR}/without-measuring.txt)
if(PINSCOPE_MEASURING)
    file(REMOVE ${notice_file})
else()
    set(notice "Building all but the measuring: ${missing}. Saved and bundled results still open.")
    message(STATUS "${notice}")
    file(WRITE ${notice_file} "${notice}\n")
endif()

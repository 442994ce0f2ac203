# A stand-in for the driver and CUPTI, which lets the plumbing be tested anywhere. It proves nothing about a GPU.
add_library(fake_cuda SHARED contexts.cpp driver.cpp kernels.cpp rare_calls.cpp streams.cpp tracing.cpp)
target_link_libraries(fake_cuda PRIVATE pinscope_kernels cuda_headers ${CMAKE_DL_LIBS})
# As in the real one, its own calls do not pass through a preloaded library.
target_link_options(fake_cuda PRIVATE LINKER:-Bsymbolic-functions)
set_target_properties(fake_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                                           LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/fake-driver)

add_library(fake_nvml SHARED nvml.cpp)
set_target_properties(fake_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1
                                           LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/fake-driver)
add_dependencies(fake_cuda fake_nvml)

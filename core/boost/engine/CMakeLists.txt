# The installed library is the copier with no library of its own to load.
add_library(pinscope-boost-engine MODULE core_share.cpp engine.cpp ring_stock.cpp vetting.cpp)
target_include_directories(pinscope-boost-engine PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(pinscope-boost-engine PRIVATE pinscope_installed cuda_headers)
pinscope_guest_library(pinscope-boost-engine)

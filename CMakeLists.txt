cmake_minimum_required(VERSION 3.25)
project(pinscope VERSION 0.1.0 LANGUAGES CXX)

option(PINSCOPE_CUDA "Build the measuring, if a CUDA toolkit is found" ON)
option(PINSCOPE_GUI "Build the window" ON)
option(PINSCOPE_TESTS "Build the tests and benchmarks" OFF)
option(PINSCOPE_WERROR "Treat compiler warnings as errors" OFF)

set(PINSCOPE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

include(cmake/Settings.cmake)
include(cmake/CudaToolkit.cmake)

find_package(Threads REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(CLI11 2.1 REQUIRED)
find_package(SQLite3 3.36 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw)
pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

if(PINSCOPE_GUI)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets PrintSupport Svg Test)
    find_package(QCustomPlotQt6 REQUIRED)
endif()

add_subdirectory(core)
add_subdirectory(kernels)
add_subdirectory(resources)
add_subdirectory(app)

if(PINSCOPE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

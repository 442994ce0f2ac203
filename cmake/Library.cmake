# The memory and launch library, for find_package(pinscope). It needs no other library, and no CUDA header.
file(GLOB sources CONFIGURE_DEPENDS core/cuda/*.cpp)
add_library(pinscope_installed STATIC ${sources} core/base/file.cpp core/base/host_system.cpp
    core/base/processes.cpp core/base/shared_library.cpp core/base/text.cpp core/base/units.cpp)
set_target_properties(pinscope_installed PROPERTIES OUTPUT_NAME pinscope EXPORT_NAME cuda)
target_include_directories(pinscope_installed PRIVATE ${PROJECT_SOURCE_DIR} INTERFACE $<INSTALL_INTERFACE:include>)
target_compile_features(pinscope_installed INTERFACE cxx_std_20)
target_link_libraries(pinscope_installed
    PRIVATE $<BUILD_INTERFACE:cuda_headers> $<BUILD_INTERFACE:fmt::fmt-header-only>
    PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(programs pinscope_installed)

# They are installed as <pinscope/cuda/memory.hpp>, so that core/ does not enter a user's include path.
foreach(header base/bytes base/error cuda/context cuda/device_span cuda/error cuda/memory cuda/module
               cuda/pinned_pool cuda/staged_copier cuda/stream)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS core/${header}.hpp)
    file(READ core/${header}.hpp text)
    string(REGEX REPLACE "#include \"core/([^\"]*)\"" "#include <pinscope/\\1>" text "${text}")
    file(CONFIGURE OUTPUT include/pinscope/${header}.hpp CONTENT "${text}" @ONLY)
endforeach()

include(CMakePackageConfigHelpers)
write_basic_package_version_file(pinscopeConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
file(CONFIGURE OUTPUT pinscopeConfig.cmake @ONLY CONTENT [[
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/pinscopeTargets.cmake)
]])
install(DIRECTORY ${PROJECT_BINARY_DIR}/include/ DESTINATION include COMPONENT library)
install(TARGETS pinscope_installed EXPORT pinscopeTargets DESTINATION lib COMPONENT library)
install(EXPORT pinscopeTargets NAMESPACE pinscope:: DESTINATION lib/cmake/pinscope COMPONENT library)
install(FILES ${PROJECT_BINARY_DIR}/pinscopeConfig.cmake ${PROJECT_BINARY_DIR}/pinscopeConfigVersion.cmake
    DESTINATION lib/cmake/pinscope COMPONENT library)

# Compiler settings, and the helpers that every folder uses to declare its target.

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The headers of Qt, JSON and the standard library take longer to read than this code does, so a target's files
# are compiled several at a time. Names in unnamed namespaces must differ within a target.
set(CMAKE_UNITY_BUILD ON)

find_program(CCACHE ccache)
if(CCACHE)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
endif()

# Designated initialisers leave members at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    add_compile_options(-Wno-sign-conversion)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # It takes the files of a unity build for headers.
    add_compile_options(-Wno-subobject-linkage)
endif()
if(PINSCOPE_WERROR)
    add_compile_options(-Werror)
endif()

if(PINSCOPE_SANITIZE)
    set(PINSCOPE_SANITIZER_FLAG -fsanitize=${PINSCOPE_SANITIZE})
    add_compile_options(${PINSCOPE_SANITIZER_FLAG} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
    add_compile_definitions(_GLIBCXX_ASSERTIONS)
    add_link_options(${PINSCOPE_SANITIZER_FLAG})
endif()

# So that the tracer can drop the parts of the libraries that it does not use, and what those would load.
add_compile_options(-ffunction-sections -fdata-sections)

# The build tree is laid out like the installed one, so programs find their parts in one way.
set(PINSCOPE_HELPER_DIR libexec/pinscope)
set(PINSCOPE_DATA_DIR share/pinscope)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME cli)

# Everything but the tests.
add_custom_target(programs)

function(pinscope_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
    add_library(${name} STATIC ${arg_SOURCES})
    target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
    target_link_libraries(${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

function(pinscope_program name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "FOLDER;COMPONENT" "SOURCES;PRIVATE")
    add_executable(${name} ${arg_SOURCES})
    target_link_libraries(${name} PRIVATE ${arg_PRIVATE})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${arg_FOLDER})
    add_dependencies(programs ${name})
    # The tarball's and the wheel's libraries. Unlike a RUNPATH, an RPATH also serves what those load.
    file(RELATIVE_PATH to_libraries /${arg_FOLDER} /${PINSCOPE_HELPER_DIR}/lib)
    # In the build too, or CMake pads it with empty entries, which have the loader search the current folder.
    set_target_properties(${name} PROPERTIES INSTALL_RPATH $ORIGIN/${to_libraries} BUILD_WITH_INSTALL_RPATH ON
        INSTALL_RPATH_USE_LINK_PATH ON)
    target_link_options(${name} PRIVATE LINKER:--disable-new-dtags,--gc-sections)
    install(TARGETS ${name} DESTINATION ${arg_FOLDER} COMPONENT ${arg_COMPONENT})
endfunction()

# A library that is loaded by its path.
function(pinscope_helper_library name)
    set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${PINSCOPE_HELPER_DIR})
    add_dependencies(programs ${name})
    install(TARGETS ${name} DESTINATION ${PINSCOPE_HELPER_DIR})
endfunction()

function(pinscope_own_cxx_runtime name)
    if(NOT PINSCOPE_SANITIZE)
        target_link_options(${name} PRIVATE -static-libstdc++ -static-libgcc LINKER:--as-needed)
    endif()
endfunction()

# One that enters other people's processes, and so brings its own C++ runtime and exports only its exports.map.
function(pinscope_guest_library name)
    pinscope_own_cxx_runtime(${name})
    target_link_options(${name} PRIVATE LINKER:--as-needed,--gc-sections,-z,nodelete
        LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
    pinscope_helper_library(${name})
endfunction()

# Puts files, named from the current source folder, under share/pinscope/<folder>.
function(pinscope_data folder)
    foreach(file ${ARGN})
        configure_file(${file} ${PROJECT_BINARY_DIR}/${PINSCOPE_DATA_DIR}/${folder}/${file} COPYONLY)
        cmake_path(GET file PARENT_PATH inner)
        install(FILES ${file} DESTINATION ${PINSCOPE_DATA_DIR}/${folder}/${inner})
    endforeach()
endfunction()

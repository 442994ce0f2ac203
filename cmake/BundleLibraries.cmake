# Run by the install: copies the libraries that the installed command line needs, all but glibc's, with their
# licences.
cmake_policy(VERSION 3.25)
file(GLOB programs ${CMAKE_INSTALL_PREFIX}/bin/pinscope ${CMAKE_INSTALL_PREFIX}/libexec/pinscope/pinscope-measure
     ${CMAKE_INSTALL_PREFIX}/libexec/pinscope/signal-witness)
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${programs} RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread)\\.so")
set(licences ${CMAKE_INSTALL_PREFIX}/share/doc/pinscope/licences)
file(MAKE_DIRECTORY ${CMAKE_INSTALL_PREFIX}/lib/pinscope ${licences})
foreach(library ${libraries})
    cmake_path(GET library FILENAME name)
    file(REAL_PATH ${library} real)
    file(COPY_FILE ${real} ${CMAKE_INSTALL_PREFIX}/lib/pinscope/${name})
    cmake_path(GET real FILENAME real_name)
    execute_process(COMMAND dpkg-query -S */${real_name} OUTPUT_VARIABLE owner ERROR_QUIET)
    string(REGEX MATCH "^[^:]+" package "${owner}")
    if(EXISTS /usr/share/doc/${package}/copyright)
        file(COPY_FILE /usr/share/doc/${package}/copyright ${licences}/${package})
    else()
        message(WARNING "No licence was found for ${name}: add it before passing the tarball on.")
    endif()
endforeach()

foreach(folder base trace events lab format analysis report sweep)
    add_subdirectory(${folder})
endforeach()

if(PINSCOPE_MEASURING)
    foreach(folder cuda capture measure)
        add_subdirectory(${folder})
    endforeach()
endif()

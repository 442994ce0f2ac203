foreach(folder base trace events lab format import analysis report sweep symbols record)
    add_subdirectory(${folder})
endforeach()

if(PINSCOPE_MEASURING)
    foreach(folder cuda capture inject measure)
        add_subdirectory(${folder})
    endforeach()
endif()

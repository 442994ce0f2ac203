foreach(folder base trace events lab own format import analysis report sweep symbols record lesson)
    add_subdirectory(${folder})
endforeach()

if(PINSCOPE_MEASURING)
    foreach(folder cuda capture inject compile measure)
        add_subdirectory(${folder})
    endforeach()
endif()

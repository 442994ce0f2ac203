foreach(folder base model model/lab io/native io/import lab/plan lab/client lab/user_kernel recorder
               recorder/symbols analysis advice report boost lesson remote)
    add_subdirectory(${folder})
endforeach()

if(PINSCOPE_MEASURING)
    foreach(folder cuda tracer tracer/inject tracer/preload lab/measure boost/engine)
        add_subdirectory(${folder})
    endforeach()
endif()

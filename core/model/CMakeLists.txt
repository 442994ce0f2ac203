pinscope_library(pinscope_trace
    SOURCES capture_trigger.cpp inferred_sites.cpp kinds.cpp ownership.cpp stacks.cpp trace.cpp trace_part.cpp
    PUBLIC pinscope_base)

# The tracer links this file alone.
if(NOT CMAKE_UNITY_BUILD_BATCH_SIZE STREQUAL "0")
    set_source_files_properties(capture_trigger.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()

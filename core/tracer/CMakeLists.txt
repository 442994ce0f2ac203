pinscope_library(pinscope_capture
    SOURCES activity_records.cpp call_recorder.cpp driver_queries.cpp fingerprinter.cpp native_stack.cpp
        python_stack.cpp stack_table.cpp stored_pointers.cpp
        api_table.cpp block_registry.cpp capture.cpp copy_parameters.cpp cupti.cpp
            event_log.cpp launch_arguments.cpp
    PUBLIC pinscope_events cuda_headers)

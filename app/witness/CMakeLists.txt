pinscope_program(signal-witness FOLDER ${PINSCOPE_HELPER_DIR} COMPONENT cli SOURCES main.cpp PRIVATE pinscope_base)
# Two start beside every program, and loading the C++ runtime would be most of that time.
if(NOT PINSCOPE_SANITIZE)
    target_link_options(signal-witness PRIVATE -static-libstdc++ -static-libgcc LINKER:--as-needed)
endif()

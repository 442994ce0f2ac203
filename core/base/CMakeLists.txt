pinscope_library(pinscope_base
    SOURCES child_process.cpp file.cpp install_paths.cpp shared_library.cpp text.cpp units.cpp
    PUBLIC fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(pinscope_base PUBLIC PINSCOPE_VERSION="${PROJECT_VERSION}")

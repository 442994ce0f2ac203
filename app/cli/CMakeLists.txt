file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pinscope_program(pinscope FOLDER bin COMPONENT cli
    SOURCES ${sources}
    PRIVATE pinscope_lesson pinscope_import CLI11::CLI11)

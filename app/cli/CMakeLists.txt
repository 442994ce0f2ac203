pinscope_program(pinscope FOLDER bin
    SOURCES doctor_command.cpp lab_command.cpp main.cpp report_command.cpp terminal.cpp
    PRIVATE pinscope_report pinscope_sweep CLI11::CLI11)

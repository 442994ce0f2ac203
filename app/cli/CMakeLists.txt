pinscope_program(pinscope FOLDER bin
    SOURCES doctor_command.cpp lab_command.cpp main.cpp record_command.cpp report_command.cpp terminal.cpp
    PRIVATE pinscope_report pinscope_record pinscope_import CLI11::CLI11)

pinscope_library(pinscope_lesson
    SOURCES expression.cpp lesson.cpp library.cpp live_run.cpp results.cpp steps.cpp
    PUBLIC pinscope_boost pinscope_own)

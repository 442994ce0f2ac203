file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} recordings/* lessons/* pinscope.svg report.css)
pinscope_data(. ${files})

# The start page offers the docs' recordings.
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/examples/*.pinscope)
file(COPY ${examples} DESTINATION ${PROJECT_BINARY_DIR}/${PINSCOPE_DATA_DIR}/examples)
install(FILES ${examples} DESTINATION ${PINSCOPE_DATA_DIR}/examples)

if(NOT PINSCOPE_MEASURING)
    return()
endif()

# The bundled lessons' C++ programs come built, so that playing one needs no compiler.
add_library(lesson_driver OBJECT lesson_driver.cpp)
target_link_libraries(lesson_driver PRIVATE cuda_headers)
target_compile_options(lesson_driver PRIVATE -fno-sanitize=all)
file(GLOB sources CONFIGURE_DEPENDS lessons/*/program.cu)
set(folder ${PROJECT_BINARY_DIR}/${PINSCOPE_HELPER_DIR}/lessons)
file(MAKE_DIRECTORY ${folder})
foreach(source ${sources})
    cmake_path(GET source PARENT_PATH lesson)
    cmake_path(GET lesson FILENAME name)
    add_custom_command(OUTPUT ${folder}/${name}
        COMMAND ${NVCC} -std=c++17 -O2 -arch=sm_75 -I lessons -Xlinker=-s $<$<BOOL:${PINSCOPE_WERROR}>:-Werror=all-warnings>
                -o ${folder}/${name} lessons/${name}/program.cu $<TARGET_OBJECTS:lesson_driver>
        DEPENDS ${source} lessons/lesson.cuh lesson_driver $<TARGET_OBJECTS:lesson_driver>
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND built ${folder}/${name})
endforeach()
add_custom_target(lesson_programs ALL DEPENDS ${built})
add_dependencies(programs lesson_programs)
install(PROGRAMS ${built} DESTINATION ${PINSCOPE_HELPER_DIR}/lessons)

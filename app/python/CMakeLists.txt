# Where Debian's Python looks. The wheel has its own copy, and leaves this component out.
set(packages lib/python3/dist-packages)
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} pinscope/*.py pinscope/py.typed)
foreach(file ${files})
    configure_file(${file} ${PROJECT_BINARY_DIR}/${packages}/${file} COPYONLY)
endforeach()
install(FILES ${files} DESTINATION ${packages}/pinscope COMPONENT python)

# So that pytest finds the plugin, as it does the wheel's.
set(metadata ${PROJECT_BINARY_DIR}/${packages}/pinscope.dist-info)
file(CONFIGURE OUTPUT ${metadata}/METADATA CONTENT "Metadata-Version: 2.1\nName: pinscope\nVersion: ${PROJECT_VERSION}\n")
file(CONFIGURE OUTPUT ${metadata}/entry_points.txt CONTENT "[pytest11]\npinscope = pinscope.pytest_plugin\n")
install(DIRECTORY ${metadata} DESTINATION ${packages} COMPONENT python)

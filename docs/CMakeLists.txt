# Every page's commands are a test.
find_package(Python REQUIRED COMPONENTS Interpreter)
file(GLOB pages CONFIGURE_DEPENDS *.md ${PROJECT_SOURCE_DIR}/README.md)
foreach(page ${pages})
  get_filename_component(name ${page} NAME_WE)
  add_test(NAME docs.${name} COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/docs_test.py ${page}
                                     $<TARGET_FILE:modeflow>)
  set_tests_properties(docs.${name} PROPERTIES LABELS suite)
endforeach()
set_tests_properties(docs.README PROPERTIES RUN_SERIAL ON) # it calls the build

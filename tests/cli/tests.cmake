# Each test_*.py runs the built program, and is tested as cli/<name>.
file(GLOB scripts CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/test_*.py)
foreach(script ${scripts})
  get_filename_component(module ${script} NAME_WE)
  string(REGEX REPLACE "^test_" "cli/" name ${module})
  add_test(NAME ${name} COMMAND ${GPUKG_PYTHON} -B -m unittest -v ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR})
  set_tests_properties(${name} PROPERTIES
                       ENVIRONMENT GPUKG=${PROJECT_BINARY_DIR}/gpukg)
endforeach()

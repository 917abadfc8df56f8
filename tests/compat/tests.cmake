# What later versions must keep. The target `pin` records what has been added.
set(environment GPUKG=${PROJECT_BINARY_DIR}/gpukg
    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli)
set(unittest ${GPUKG_PYTHON} -B -m unittest -v)
foreach(name answers names pins stores)
  add_test(NAME compat/${name} COMMAND ${unittest} test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR})
  set_tests_properties(compat/${name} PROPERTIES ENVIRONMENT "${environment}")
endforeach()
add_custom_target(pin COMMAND ${CMAKE_COMMAND} -E env GPUKG_PIN=1 ${environment}
                              ${unittest} test_answers test_names
                  WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR} VERBATIM)
add_dependencies(pin gpukg reference fake_nvml)

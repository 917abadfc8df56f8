add_test(NAME cases COMMAND ${GPUKG_PYTHON} -B -m unittest -v test_cases
         WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR})
set_tests_properties(cases PROPERTIES
                     ENVIRONMENT GPUKG=${PROJECT_BINARY_DIR}/gpukg)

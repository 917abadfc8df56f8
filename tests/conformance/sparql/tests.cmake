add_test(NAME conformance/sparql
         COMMAND ${CMAKE_CURRENT_LIST_DIR}/run_suite.sh ${GPUKG_PYTHON}
                 ${PROJECT_SOURCE_DIR}/../shared $<TARGET_FILE:gpukg>)
set_tests_properties(conformance/sparql PROPERTIES SKIP_RETURN_CODE 77)

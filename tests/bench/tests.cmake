# The programs that run.py needs. The test runs it at a tiny size, to show that
# it works and that the answers agree; it judges no time.
add_executable(bench_measure ${CMAKE_CURRENT_LIST_DIR}/measure.c)
add_executable(bench_resident ${CMAKE_CURRENT_LIST_DIR}/resident.c)
target_link_libraries(bench_resident PRIVATE gkg_graph)
set_target_properties(bench_measure bench_resident PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_test(NAME bench/run COMMAND ${GPUKG_PYTHON} -B -m unittest -v test_run
         WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR})
set_tests_properties(bench/run PROPERTIES
                     ENVIRONMENT GPUKG_BUILD=${PROJECT_BINARY_DIR})

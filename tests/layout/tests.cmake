add_test(NAME layout COMMAND ${GPUKG_PYTHON} -B -m unittest -v test_layout
         WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR})

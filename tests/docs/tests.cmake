# The manual's commands run in builds without a sanitizer, where they are cheap
# and where a plain `cc` can link the library.
if(NOT GPUKG_SANITIZE AND NOT GPUKG_THREAD_SANITIZE AND NOT GPUKG_FUZZ)
  foreach(name text commands tasks)
    add_test(NAME docs/${name}
             COMMAND ${GPUKG_PYTHON} -B -m unittest -v test_${name}
             WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR})
    set_tests_properties(docs/${name} PROPERTIES ENVIRONMENT
      "GPUKG=${PROJECT_BINARY_DIR}/gpukg;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli")
  endforeach()
endif()

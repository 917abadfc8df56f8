# These read the Turtle with rdflib, so they do not depend on our own reader.
foreach(name specification terms)
  add_test(NAME ontology/${name}
           COMMAND ${GPUKG_PYTHON} -B -m unittest -v test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR})
endforeach()

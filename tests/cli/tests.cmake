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

# test_client.py preloads this, which hides some of libcurl's functions.
add_library(other_curl MODULE ${CMAKE_CURRENT_LIST_DIR}/other_curl.c)
set_target_properties(other_curl PROPERTIES PREFIX "" C_VISIBILITY_PRESET default
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fakes)
target_compile_options(other_curl PRIVATE -fno-sanitize=all)
target_link_options(other_curl PRIVATE -fno-sanitize=all)
target_link_libraries(other_curl PRIVATE PkgConfig::libcurl ${CMAKE_DL_LIBS})

# The example kernels' programs, in build/examples. The drivers that they load
# leak, and their loops are long, so they are optimised and not sanitized.
add_subdirectory(${PROJECT_SOURCE_DIR}/examples/kernels
                 ${PROJECT_BINARY_DIR}/examples)
foreach(example vector_add nbody)
  target_compile_options(${example} PRIVATE -O2 -fno-sanitize=all)
  target_link_options(${example} PRIVATE -fno-sanitize=all)
endforeach()

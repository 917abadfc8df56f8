# Stand-ins for GPU drivers; README.md says how to steer them. They are built
# without sanitizers, as a vendor's library is.
foreach(fake icd nvml)
  add_library(fake_${fake} MODULE ${CMAKE_CURRENT_LIST_DIR}/${fake}.c
              ${CMAKE_CURRENT_LIST_DIR}/script.c)
  set_target_properties(fake_${fake} PROPERTIES PREFIX ""
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fakes)
  target_include_directories(fake_${fake} PRIVATE ${PROJECT_SOURCE_DIR}/tests
                             ${OpenCL_INCLUDE_DIRS})
  target_compile_options(fake_${fake} PRIVATE -fno-sanitize=all
                         -Wno-missing-prototypes -Wno-unused-parameter)
  target_link_libraries(fake_${fake} PRIVATE ${CMAKE_DL_LIBS})
endforeach()

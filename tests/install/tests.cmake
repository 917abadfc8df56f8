# Installs this build, and uses the installed tree as another project would.
if(GPUKG_SANITIZE)
  set(flags -fsanitize=address,undefined)
else()
  set(flags "")
endif()
add_test(NAME install COMMAND ${GPUKG_PYTHON} -B -m unittest -v test_install
         WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR})
set(environment GPUKG_BUILD=${PROJECT_BINARY_DIR} CMAKE=${CMAKE_COMMAND}
    CMAKE_GENERATOR=${CMAKE_GENERATOR} CC=${CMAKE_C_COMPILER} CFLAGS=${flags})
set_tests_properties(install PROPERTIES ENVIRONMENT "${environment}")

# The same programs, compiled here too so that warnings and linters reach them.
file(GLOB clients CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.c
     ${CMAKE_CURRENT_LIST_DIR}/*.c)
add_library(clients OBJECT ${clients})
target_link_libraries(clients PRIVATE gkg_report)

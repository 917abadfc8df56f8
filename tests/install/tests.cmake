# Installs this build, and uses the installed tree as another project would.
if(GPUKG_SANITIZE)
  set(flags -fsanitize=address,undefined)
else()
  set(flags "")
endif()
set(environment GPUKG_BUILD=${PROJECT_BINARY_DIR} CMAKE=${CMAKE_COMMAND}
    CPACK=${CMAKE_CPACK_COMMAND}
    CMAKE_GENERATOR=${CMAKE_GENERATOR} CC=${CMAKE_C_COMPILER} CFLAGS=${flags})
set(modules install reference units)
if(CMAKE_BUILD_TYPE STREQUAL Release AND NOT GPUKG_SANITIZE)
  list(APPEND modules package)
endif()
foreach(module IN LISTS modules)
  add_test(NAME install/${module}
           COMMAND ${GPUKG_PYTHON} -B -m unittest -v test_${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR})
  set_tests_properties(install/${module} PROPERTIES
                       ENVIRONMENT "${environment}")
endforeach()

# The same programs, compiled here too so that warnings and linters reach them.
file(GLOB clients CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.c
     ${CMAKE_CURRENT_LIST_DIR}/*.c)
add_library(clients OBJECT ${clients})
target_link_libraries(clients PRIVATE gkg_report)

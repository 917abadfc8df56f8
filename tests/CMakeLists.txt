pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET GLOBAL cmocka)
# The system's Python comes first: it is the one with the packaged modules.
find_program(GPUKG_PYTHON python3 HINTS /usr/bin REQUIRED)

# Makes each test_*.c of `folder` a cmocka program, tested as <folder>/<name>.
# The folder's other C files are helpers, linked into each.
function(gkg_tests folder)
  set(directory ${PROJECT_SOURCE_DIR}/tests/${folder})
  file(GLOB programs CONFIGURE_DEPENDS ${directory}/test_*.c)
  file(GLOB helpers CONFIGURE_DEPENDS ${directory}/*.c)
  list(FILTER helpers EXCLUDE REGEX "/test_[^/]*$")
  list(TRANSFORM ARGN PREPEND gkg_ OUTPUT_VARIABLE modules)
  string(MAKE_C_IDENTIFIER ${folder} prefix)
  add_library(${prefix}_needs INTERFACE)
  target_link_libraries(${prefix}_needs INTERFACE ${modules} PkgConfig::cmocka)
  target_include_directories(${prefix}_needs INTERFACE
                             ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${prefix}_needs INTERFACE
                             GKG_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                             GKG_BINARY_DIR="${PROJECT_BINARY_DIR}")
  set(libraries ${prefix}_needs)
  if(helpers)
    add_library(${prefix}_helpers STATIC ${helpers})
    target_link_libraries(${prefix}_helpers PUBLIC ${prefix}_needs)
    set(libraries ${prefix}_helpers)
  endif()
  foreach(program ${programs})
    get_filename_component(name ${program} NAME_WE)
    string(REGEX REPLACE "^test_" "" name ${name})
    add_executable(${prefix}_${name} ${program})
    target_link_libraries(${prefix}_${name} PRIVATE ${libraries})
    add_test(NAME ${folder}/${name} COMMAND ${prefix}_${name})
    set_tests_properties(${folder}/${name} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endfunction()

# For a test program that includes countdown.h.
function(gkg_count_allocations program)
  target_link_options(${program} PRIVATE
    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=reallocarray)
endfunction()

# Each folder of tests says for itself what it builds and runs.
file(GLOB_RECURSE lists CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     tests.cmake)
foreach(list ${lists})
  include(${list})
endforeach()

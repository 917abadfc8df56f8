# gkg_embed(TARGET SYMBOL PATTERN...) compiles files into TARGET as a table that
# C declares with GKG_EMBEDDED(SYMBOL), from "base/embedded.h". A PATTERN is
# relative to the repository, as the paths in the table are. The absolute paths
# of a package's files may follow the word OUTSIDE.
function(gkg_embed target symbol)
  cmake_parse_arguments(ARG "" "" OUTSIDE ${ARGN})
  list(TRANSFORM ARG_UNPARSED_ARGUMENTS PREPEND ${PROJECT_SOURCE_DIR}/
       OUTPUT_VARIABLE patterns)
  file(GLOB paths CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${patterns})
  list(TRANSFORM paths PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE files)
  list(APPEND paths ${ARG_OUTSIDE})
  list(APPEND files ${ARG_OUTSIDE})
  set(source ${PROJECT_BINARY_DIR}/embedded/${symbol}.c)
  add_custom_command(
    OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -Dsymbol=${symbol} -Dsource=${source}
            "-Dpaths=${paths}" -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    VERBATIM)
  target_sources(${target} PRIVATE ${source})
endfunction()

# Run as a script, this file writes the table.
if(CMAKE_SCRIPT_MODE_FILE)
  set(rows "")
  foreach(path IN LISTS paths)
    file(READ ${path} bytes HEX)
    file(SIZE ${path} length)
    string(REGEX REPLACE ".." "\\\\x\\0" bytes "${bytes}")
    string(APPEND rows "    {\"${path}\", \"${bytes}\", ${length}},\n")
  endforeach()
  file(WRITE ${source} "#include \"base/embedded.h\"\n\n"
       "const GkgEmbedded ${symbol}[] = {\n${rows}    {NULL, NULL, 0}};\n")
endif()

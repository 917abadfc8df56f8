# The man page and the shell completions, written from the table of commands.
add_executable(gpukg-reference $<TARGET_OBJECTS:gkg_reference>)
target_link_libraries(gpukg-reference PRIVATE gkg_cli)
add_custom_target(reference ALL)

# Fills in app/reference/`template`, and installs it as `folder`/`name`.
function(gkg_reference format template folder name)
  set(source ${PROJECT_SOURCE_DIR}/app/reference/${template})
  set(result ${PROJECT_BINARY_DIR}/reference/${name})
  add_custom_command(OUTPUT ${result}
                     COMMAND gpukg-reference ${format} ${source} ${result}
                     DEPENDS gpukg-reference ${source} VERBATIM)
  target_sources(reference PRIVATE ${result})
  install(FILES ${result} DESTINATION ${folder})
endfunction()

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/reference)
gkg_reference(man page.roff ${CMAKE_INSTALL_MANDIR}/man1 gpukg.1)
gkg_reference(bash completion.sh
              ${CMAKE_INSTALL_DATADIR}/bash-completion/completions gpukg)
gkg_reference(zsh completion.zsh ${CMAKE_INSTALL_DATADIR}/zsh/site-functions
              _gpukg)

# CPack runs this on the staged tree, to arrange it as Debian's policy asks.
set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)

# Debian's zsh reads site-functions under /usr/local alone.
file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)

file(COPY ${CMAKE_CURRENT_LIST_DIR}/lintian/gpukg
     DESTINATION ${share}/lintian/overrides)
string(TIMESTAMP now "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE ${share}/doc/gpukg/changelog
     "gpukg (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium\n\n"
     "  * Built from the source tree, whose git log is its history.\n\n"
     " -- ${CPACK_PACKAGE_CONTACT}  ${now}\n")
execute_process(COMMAND gzip -9n doc/gpukg/changelog man/man1/gpukg.1
                WORKING_DIRECTORY ${share} COMMAND_ERROR_IS_FATAL ANY)

# The builder's umask must not decide who can read the files.
execute_process(COMMAND chmod -R u=rwX,go=rX ${CPACK_TEMPORARY_DIRECTORY}
                COMMAND_ERROR_IS_FATAL ANY)

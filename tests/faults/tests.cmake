gkg_tests(faults report)
foreach(function malloc calloc realloc reallocarray strdup strndup vasprintf free)
  target_link_options(faults_needs INTERFACE LINKER:--wrap=${function})
endforeach()

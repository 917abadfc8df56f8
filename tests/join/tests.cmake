gkg_tests(join sparql)
target_link_options(join_memory PRIVATE
  LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=reallocarray)

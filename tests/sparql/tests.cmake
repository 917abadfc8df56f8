gkg_tests(sparql sparql io)
target_link_options(sparql_memory PRIVATE
                    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)

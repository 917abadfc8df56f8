gkg_tests(sparql sparql io)
gkg_count_allocations(sparql_memory)

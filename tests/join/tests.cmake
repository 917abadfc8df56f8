gkg_tests(join sparql)
gkg_count_allocations(join_memory)

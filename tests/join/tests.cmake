gkg_tests(join sparql)

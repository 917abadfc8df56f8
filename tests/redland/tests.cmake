gkg_tests(redland graph)

gkg_tests(sparql sparql io)

gkg_tests(expr sparql)

gkg_tests(infer graph)

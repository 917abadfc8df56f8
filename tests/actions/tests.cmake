gkg_tests(actions report)

gkg_tests(ask report)

gkg_tests(models report)

gkg_tests(common common)

gkg_tests(import import)

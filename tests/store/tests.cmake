gkg_tests(store store)

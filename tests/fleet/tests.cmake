gkg_tests(fleet actions)

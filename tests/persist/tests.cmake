gkg_tests(persist persist)

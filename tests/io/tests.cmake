gkg_tests(io io)

gkg_tests(launch launch)

gkg_tests(base base)
# It asks for more memory than there can be, on purpose.
set_tests_properties(base/containers PROPERTIES
                     ENVIRONMENT ASAN_OPTIONS=allocator_may_return_null=1)

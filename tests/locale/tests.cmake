gkg_tests(locale report)
set(locales ${PROJECT_BINARY_DIR}/locales)
file(MAKE_DIRECTORY ${locales})
add_test(NAME locale/compile
         COMMAND localedef -i tr_TR -f UTF-8 ${locales}/tr_TR.UTF-8)
set_tests_properties(locale/compile PROPERTIES FIXTURES_SETUP locale)
set_tests_properties(locale/library cli/endings PROPERTIES FIXTURES_REQUIRED locale)
set_property(TEST locale/library cli/endings APPEND PROPERTY ENVIRONMENT
             LOCPATH=${locales}
             LSAN_OPTIONS=print_suppressions=0:suppressions=${CMAKE_CURRENT_LIST_DIR}/leaks.txt)

add_test_suite(html)
add_dependencies(html_test latchtrace)

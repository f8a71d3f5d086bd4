add_test_suite(cia latchtrace_cia)

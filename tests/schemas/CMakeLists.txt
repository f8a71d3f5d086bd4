add_test_suite(schemas THREADED)

add_test_suite(diff THREADED latchtrace_diff nlohmann_json::nlohmann_json)
add_dependencies(diff_test latchtrace)

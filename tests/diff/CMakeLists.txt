add_test_suite(diff nlohmann_json::nlohmann_json)
add_dependencies(diff_test latchtrace)

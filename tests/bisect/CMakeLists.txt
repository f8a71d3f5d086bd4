add_test_suite(bisect nlohmann_json::nlohmann_json)
add_dependencies(bisect_test latchtrace)

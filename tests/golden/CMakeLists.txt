add_test_suite(golden THREADED nlohmann_json::nlohmann_json)
add_dependencies(golden_test latchtrace)

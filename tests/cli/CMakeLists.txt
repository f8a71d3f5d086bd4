find_package(PNG REQUIRED)

add_test_suite(cli nlohmann_json::nlohmann_json PNG::PNG)
add_dependencies(cli_test latchtrace)

find_package(PNG REQUIRED)

add_test_suite(cases nlohmann_json::nlohmann_json PNG::PNG)
add_dependencies(cases_test latchtrace)

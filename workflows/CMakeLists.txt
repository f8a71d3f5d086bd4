find_package(tomlplusplus REQUIRED)

add_layer(workflows latchtrace_schemas latchtrace_replayer latchtrace_diff)
target_link_libraries(latchtrace_workflows PRIVATE nlohmann_json::nlohmann_json
                                                   tomlplusplus::tomlplusplus)

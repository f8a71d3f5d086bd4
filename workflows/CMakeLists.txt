find_package(tomlplusplus REQUIRED)
find_package(PNG REQUIRED)
pkg_check_modules(md REQUIRED IMPORTED_TARGET libmd)

add_layer(workflows latchtrace_diff)
target_link_libraries(latchtrace_workflows PRIVATE nlohmann_json::nlohmann_json
                                                   tomlplusplus::tomlplusplus PNG::PNG PkgConfig::md)

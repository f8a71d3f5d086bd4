add_test_suite(import latchtrace_recorder nlohmann_json::nlohmann_json rapidcheck PkgConfig::zstd)
add_dependencies(import_test latchtrace)

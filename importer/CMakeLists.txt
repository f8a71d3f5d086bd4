find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)

add_subdirectory(steps)
add_layer(importer latchtrace_steps latchtrace_model EXCEPT steps)
target_link_libraries(latchtrace_importer PRIVATE simdjson::simdjson ZLIB::ZLIB PkgConfig::zstd
                                                  nlohmann_json::nlohmann_json)

find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)

add_layer(importer latchtrace_schemas latchtrace_isa latchtrace_recorder)
target_link_libraries(latchtrace_importer PRIVATE simdjson::simdjson ZLIB::ZLIB
                                                  nlohmann_json::nlohmann_json)

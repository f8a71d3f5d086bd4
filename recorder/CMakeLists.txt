find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)

add_layer(recorder latchtrace_schemas latchtrace_isa latchtrace_c64
          latchtrace_a500)
target_link_libraries(latchtrace_recorder PRIVATE simdjson::simdjson ZLIB::ZLIB nlohmann_json::nlohmann_json)

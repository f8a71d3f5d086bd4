find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)

add_layer(recorder latchtrace_schemas latchtrace_isa $<TARGET_NAME_IF_EXISTS:latchtrace_c64>
          $<TARGET_NAME_IF_EXISTS:latchtrace_a500>)
target_link_libraries(latchtrace_recorder PRIVATE simdjson::simdjson ZLIB::ZLIB nlohmann_json::nlohmann_json)

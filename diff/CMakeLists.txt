add_layer(diff latchtrace_isa latchtrace_schemas)
target_link_libraries(latchtrace_diff PUBLIC nlohmann_json::nlohmann_json PRIVATE Threads::Threads)

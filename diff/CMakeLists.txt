add_layer(diff latchtrace_analysis latchtrace_replayer)
target_link_libraries(latchtrace_diff PUBLIC nlohmann_json::nlohmann_json PRIVATE Threads::Threads)

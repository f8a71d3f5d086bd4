find_package(PNG REQUIRED)

add_layer(replayer latchtrace_recorder latchtrace_analysis)
target_link_libraries(latchtrace_replayer PRIVATE PNG::PNG)

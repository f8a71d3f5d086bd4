find_package(PNG REQUIRED)

add_layer(replayer latchtrace_recorder)
target_link_libraries(latchtrace_replayer PRIVATE PNG::PNG)

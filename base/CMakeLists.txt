add_layer(base fmt::fmt Threads::Threads)
target_link_libraries(latchtrace_base PRIVATE PkgConfig::xxhash)

add_layer(schemas fmt::fmt Threads::Threads)
target_link_libraries(latchtrace_schemas PRIVATE CapnProto::capnp PkgConfig::zstd PkgConfig::xxhash)
target_compile_definitions(latchtrace_schemas PRIVATE LATCHTRACE_VERSION="${PROJECT_VERSION}")

# The run builder, which the C library takes without the log parsers.
add_layer(steps latchtrace_schemas latchtrace_isa)
target_link_libraries(latchtrace_steps PRIVATE PkgConfig::zstd)

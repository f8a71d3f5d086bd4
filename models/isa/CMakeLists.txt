add_layer(isa latchtrace_schemas)

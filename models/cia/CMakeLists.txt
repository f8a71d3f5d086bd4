add_layer(cia latchtrace_schemas)

add_layer(machines latchtrace_base)

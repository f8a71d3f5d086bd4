add_layer(cia latchtrace_model)

add_layer(m68000 latchtrace_isa)

add_layer(mos6510 latchtrace_isa)

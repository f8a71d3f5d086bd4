add_layer(c64 latchtrace_model latchtrace_mos6510 latchtrace_cia)
# Packing small fields into vectors makes loads wait for the narrower stores just before them.
target_compile_options(latchtrace_c64 PRIVATE -fno-tree-slp-vectorize)

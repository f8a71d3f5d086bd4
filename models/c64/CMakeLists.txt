add_layer(c64 latchtrace_schemas latchtrace_mos6510 latchtrace_cia latchtrace_symbols)
# Packing small fields into vectors makes loads wait for the narrower stores just before them.
target_compile_options(latchtrace_c64 PRIVATE -fno-tree-slp-vectorize)

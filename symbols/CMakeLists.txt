pkg_check_modules(dw REQUIRED IMPORTED_TARGET libdw)

add_layer(symbols latchtrace_c64 latchtrace_a500)
target_link_libraries(latchtrace_symbols PRIVATE PkgConfig::dw)

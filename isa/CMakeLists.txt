add_layer(isa latchtrace_machines)
# Each CPU's files use the same short names for their own enums.
file(GLOB mos6510_sources mos6510*.cpp)
set_source_files_properties(${mos6510_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

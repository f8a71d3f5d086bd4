set(CAPNPC_SRC_PREFIX ${CMAKE_CURRENT_SOURCE_DIR})
capnp_generate_cpp(wire_sources wire_headers trace.capnp)
add_custom_target(generated_sources DEPENDS ${wire_sources})  # all that clang-tidy needs built

add_layer(schemas latchtrace_machines)
add_dependencies(latchtrace_schemas generated_sources)
target_sources(latchtrace_schemas PRIVATE ${wire_sources})
target_include_directories(latchtrace_schemas SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(latchtrace_schemas PRIVATE CapnProto::capnp PkgConfig::zstd PkgConfig::xxhash)
set_source_files_properties(header.cpp PROPERTIES COMPILE_DEFINITIONS
                                                  LATCHTRACE_VERSION="${PROJECT_VERSION}")

add_test_suite(capi latchtrace_shared)
add_dependencies(capi_test latchtrace)
target_compile_definitions(capi_test PRIVATE CMAKE_PATH="${CMAKE_COMMAND}"
                                             C_FLAGS="${CMAKE_C_FLAGS} ${CMAKE_CXX_FLAGS}"
                                             C_COMPILER="${CMAKE_C_COMPILER}")

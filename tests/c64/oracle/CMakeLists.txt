find_package(PNG REQUIRED)
add_layer(c64_oracle latchtrace_test_support latchtrace_recorder latchtrace_c64 PNG::PNG)
target_compile_options(latchtrace_c64_oracle PRIVATE -O1)

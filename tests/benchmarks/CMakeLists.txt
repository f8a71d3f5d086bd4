add_executable(latchtrace_benchmarks benchmarks.cpp)
target_link_libraries(latchtrace_benchmarks PRIVATE latchtrace_test_support latchtrace_recorder
                                                    latchtrace_diff latchtrace_shared benchmark::benchmark)

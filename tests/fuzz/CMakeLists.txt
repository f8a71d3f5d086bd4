add_test_suite(fuzz latchtrace_workflows)

if(LATCHTRACE_FUZZ)
  add_executable(latchtrace_fuzzer fuzzer.cpp targets.cpp)
  target_link_libraries(latchtrace_fuzzer PRIVATE latchtrace_workflows)
  target_link_options(latchtrace_fuzzer PRIVATE -fsanitize=fuzzer)
endif()

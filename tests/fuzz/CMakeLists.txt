add_test_suite(fuzz latchtrace_recorder)

if(LATCHTRACE_FUZZ)
  add_executable(latchtrace_fuzzer fuzzer.cpp targets.cpp)
  target_link_libraries(latchtrace_fuzzer PRIVATE latchtrace_recorder)
  target_link_options(latchtrace_fuzzer PRIVATE -fsanitize=fuzzer)
endif()

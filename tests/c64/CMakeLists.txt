add_subdirectory(oracle)
add_test_suite(c64 latchtrace_c64_oracle)

# These two need VICE, so they are built on request.
foreach(program test_programs compare_scenes)
  add_executable(c64_${program} EXCLUDE_FROM_ALL conformance/${program}.cpp)
  target_link_libraries(c64_${program} PRIVATE latchtrace_c64_oracle)
endforeach()

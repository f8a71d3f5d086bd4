find_package(GTest REQUIRED)
find_package(benchmark REQUIRED)
find_package(rapidcheck REQUIRED)

# Tests share helpers, and see of the product what they link.
add_library(test_headers INTERFACE)
own_headers(test_headers INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
link_libraries(test_headers)

add_subdirectory(support)

add_custom_target(threaded_tests)

# add_test_suite(NAME [THREADED] LIBRARY...): the sources in the current folder become the program
# NAME_test. A THREADED suite also runs under ThreadSanitizer.
function(add_test_suite name)
  cmake_parse_arguments(PARSE_ARGV 1 suite THREADED "" "")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_test ${sources})
  target_compile_options(${name}_test PRIVATE -O0)  # they build in a third of the time
  target_link_libraries(${name}_test PRIVATE latchtrace_test_support GTest::gmock_main
                                             ${suite_UNPARSED_ARGUMENTS})
  set(properties TIMEOUT 900)
  if(suite_THREADED)
    add_dependencies(threaded_tests ${name}_test)
    list(APPEND properties LABELS threaded)
  endif()
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES ${properties})
endfunction()
include(GoogleTest)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
list(FILTER suites EXCLUDE REGEX /support/CMakeLists.txt$)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

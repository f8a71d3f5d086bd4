find_package(GTest REQUIRED)
find_package(benchmark REQUIRED)
find_package(rapidcheck REQUIRED)

# Tests share helpers, and see of the product what they link.
add_library(test_headers INTERFACE)
own_headers(test_headers INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
link_libraries(test_headers)

add_subdirectory(support)

# add_test_suite(NAME LIBRARY...): the sources in the current folder become the program NAME_test.
function(add_test_suite name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_test ${sources})
  target_compile_options(${name}_test PRIVATE -O0)  # they build in a third of the time
  target_link_libraries(${name}_test PRIVATE latchtrace_test_support GTest::gmock_main ${ARGN})
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)
endfunction()
include(GoogleTest)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
list(FILTER suites EXCLUDE REGEX /support/CMakeLists.txt$)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

cmake_minimum_required(VERSION 3.16)
project(tiny6510 C)

find_package(latchtrace REQUIRED)

add_executable(tiny6510 tiny6510.c)
target_link_libraries(tiny6510 PRIVATE latchtrace::latchtrace)

# Only on request, as it needs the development packages of the libraries that latchtrace uses.
add_executable(tiny6510_static EXCLUDE_FROM_ALL tiny6510.c)
target_link_libraries(tiny6510_static PRIVATE latchtrace::static)

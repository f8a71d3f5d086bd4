find_package(CLI11 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.hpp)
add_executable(latchtrace ${sources})
set_target_properties(latchtrace PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(
  latchtrace PRIVATE latchtrace_replayer $<TARGET_NAME_IF_EXISTS:latchtrace_diff>
                     $<TARGET_NAME_IF_EXISTS:latchtrace_workflows> CLI11::CLI11
                     nlohmann_json::nlohmann_json)

# CLI11 runs once, and compiles in a third of the time without the optimiser.
file(GLOB_RECURSE declarations CONFIGURE_DEPENDS declare*.cpp)
set_source_files_properties(${declarations} PROPERTIES COMPILE_OPTIONS -O0)

install(TARGETS latchtrace)

find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_executable(mutation_oracle oracle/course.cpp oracle/main.cpp)
target_link_libraries(mutation_oracle PRIVATE latchtrace_isa latchtrace_schemas
                                              nlohmann_json::nlohmann_json)
set_target_properties(mutation_oracle PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_executable(mutation_oracle oracle/course.cpp oracle/main.cpp)
target_link_libraries(mutation_oracle PRIVATE latchtrace_isa latchtrace_schemas
                                              nlohmann_json::nlohmann_json)
set_target_properties(mutation_oracle PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_test(NAME Mutation.TheTruthAgreesWithCounting
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_truth.py
                 ${PROJECT_BINARY_DIR})
add_test(NAME Mutation.TheDifferJudgesASampleRight
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/benchmark.py --build
                 ${PROJECT_BINARY_DIR} --pairs 2..9,11,13,15,17,19)

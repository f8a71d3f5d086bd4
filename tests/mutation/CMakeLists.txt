find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB sources CONFIGURE_DEPENDS oracle/*.cpp)
add_executable(mutation_oracle ${sources})
target_link_libraries(mutation_oracle PRIVATE latchtrace_recorder nlohmann_json::nlohmann_json)
set_target_properties(mutation_oracle PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_test(NAME Mutation.TheTruthAgreesWithHowAPairWasMade
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_truth.py
                 ${PROJECT_BINARY_DIR})
set(pairs 36)
if(LATCHTRACE_SANITIZERS)
  set(pairs 3)  # one round on each machine: the whole sample would take many minutes
endif()
add_test(NAME Mutation.TheDifferJudgesASampleRight
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/benchmark.py --build
                 ${PROJECT_BINARY_DIR} --game c64-arena --game a500-arena --pairs ${pairs}
                 --rounds 3)
# The longest test starts first, so that no core idles at the end.
set_tests_properties(Mutation.TheDifferJudgesASampleRight PROPERTIES COST 100)

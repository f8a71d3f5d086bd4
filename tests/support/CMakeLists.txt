add_layer(test_support latchtrace_schemas GTest::gtest)
target_compile_definitions(
  latchtrace_test_support PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
                                  TOOL_PATH="${PROJECT_BINARY_DIR}/latchtrace")

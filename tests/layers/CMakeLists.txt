# Preprocesses one header with the include path of one target.
function(test_include layer header outcome)
  string(MAKE_C_IDENTIFIER ${layer}_${outcome}_${header} name)
  set(folders $<TARGET_PROPERTY:latchtrace_${layer},INCLUDE_DIRECTORIES>)
  add_test(NAME Layers.${name} COMMAND_EXPAND_LISTS
           COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 "-I$<JOIN:${folders},;-I>" -include ${header}
                   -E -x c++ /dev/null -o /dev/null)
  if(outcome STREQUAL cannot_see)
    if(NOT EXISTS ${PROJECT_SOURCE_DIR}/${header})
      message(FATAL_ERROR "${header} has gone, so failing to include it shows nothing")
    endif()
    set_tests_properties(
      Layers.${name} PROPERTIES ENVIRONMENT LC_ALL=C
                                PASS_REGULAR_EXPRESSION "${header}(: No such file|' file not found)")
  endif()
endfunction()

test_include(c64 models/cia/cia.hpp sees)
test_include(diff schemas/trace.hpp sees)

test_include(schemas models/model.hpp cannot_see)
test_include(c64 models/a500/a500.hpp cannot_see)
test_include(a500 symbols/listing.hpp cannot_see)
test_include(steps importer/import.hpp cannot_see)
test_include(importer recorder/request.hpp cannot_see)
test_include(analysis diff/diff.hpp cannot_see)
test_include(workflows cli/console.hpp cannot_see)

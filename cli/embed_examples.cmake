# embed_examples(OUTPUT PATH...): writes example_files() for these files below traces/.
function(embed_examples output)
  set(index 0)
  foreach(path ${ARGN})
    set(file ${PROJECT_SOURCE_DIR}/traces/${path})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(READ ${file} digits HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes ${digits})
    string(APPEND arrays "  static constexpr std::uint8_t bytes${index}[] = {${bytes}};\n")
    string(APPEND entries "{\"${path}\", bytes${index}}, ")
    math(EXPR index "${index} + 1")
  endforeach()
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include "cli/examples.hpp"

std::span<const latchtrace::cli::ExampleFile> latchtrace::cli::example_files() {
@arrays@  static constexpr ExampleFile files[] = {@entries@};
  return files;
}
]])
endfunction()

# embed_files(OUTPUT HEADER FUNCTION FOLDER PATH...): writes the source of FUNCTION, which HEADER
# declares, and which gives these files below FOLDER as a span of EmbeddedFile.
function(embed_files output header function folder)
  set(index 0)
  foreach(path ${ARGN})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${path})
    file(READ ${folder}/${path} digits HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes ${digits})
    string(APPEND arrays "  static constexpr std::uint8_t bytes${index}[] = {${bytes}};\n")
    string(APPEND entries "{\"${path}\", bytes${index}}, ")
    math(EXPR index "${index} + 1")
  endforeach()
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include "@header@"

std::span<const latchtrace::EmbeddedFile> @function@() {
@arrays@  static constexpr EmbeddedFile files[] = {@entries@};
  return files;
}
]])
endfunction()

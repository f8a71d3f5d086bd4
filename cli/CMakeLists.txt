find_package(CLI11 REQUIRED)
pkg_check_modules(ncurses REQUIRED IMPORTED_TARGET ncursesw)

set(examples ${CMAKE_CURRENT_BINARY_DIR}/examples.cpp)
embed_files(
  ${examples} cli/examples.hpp latchtrace::cli::example_files ${PROJECT_SOURCE_DIR}/traces
  a500/rocks.s a500/faulty.exe a500/repaired.exe c64/pearls.a c64/faulty.prg
  c64/faulty.lbl c64/repaired.prg c64/repaired.lbl)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.hpp)
list(FILTER sources EXCLUDE REGEX /cli/player/main.cpp$)
add_executable(latchtrace ${sources} ${examples})
set_target_properties(latchtrace PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
own_headers(latchtrace PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(
  latchtrace PRIVATE latchtrace_workflows CLI11::CLI11
                     nlohmann_json::nlohmann_json PkgConfig::ncurses)

# CLI11 runs once, and compiles in a third of the time without the optimiser.
file(GLOB_RECURSE declarations CONFIGURE_DEPENDS declare*.cpp)
set_source_files_properties(${declarations} PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)

add_custom_command(
  TARGET latchtrace POST_BUILD
  COMMAND latchtrace manual man > latchtrace.1
  COMMAND latchtrace manual bash > latchtrace.bash
  COMMAND latchtrace manual fish > latchtrace.fish)

# The window of `latchtrace play`, which looks for it in its own folder.
pkg_check_modules(sdl IMPORTED_TARGET sdl2)
if(sdl_FOUND)
  add_executable(latchtrace-play player/main.cpp)
  set_target_properties(latchtrace-play PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  own_headers(latchtrace-play PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/player)
  target_link_libraries(latchtrace-play PRIVATE PkgConfig::sdl)
  # This also keeps it from the precompiled headers, which SDL's macros would not fit.
  target_compile_options(latchtrace-play PRIVATE -O1)
  add_dependencies(latchtrace latchtrace-play)
  install(TARGETS latchtrace-play)
endif()

install(TARGETS latchtrace)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/latchtrace.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/latchtrace.bash RENAME latchtrace
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/latchtrace.fish
        DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)

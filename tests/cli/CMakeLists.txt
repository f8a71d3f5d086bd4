find_package(PNG REQUIRED)
pkg_check_modules(sdl REQUIRED IMPORTED_TARGET sdl2)

add_library(virtual_pad MODULE pad/virtual_pad.cpp)
target_link_libraries(virtual_pad PRIVATE PkgConfig::sdl ${CMAKE_DL_LIBS})
# This also keeps it from the precompiled headers, which SDL's macros would not fit.
target_compile_options(virtual_pad PRIVATE -O1)

add_test_suite(cli nlohmann_json::nlohmann_json PNG::PNG latchtrace_recorder)
target_sources(cli_test PRIVATE ../c64_media/images.cpp)
add_dependencies(cli_test latchtrace virtual_pad)

find_package(tomlplusplus REQUIRED)
find_package(PNG REQUIRED)
pkg_check_modules(md REQUIRED IMPORTED_TARGET libmd)

add_layer(workflows latchtrace_lint)
target_link_libraries(latchtrace_workflows PRIVATE nlohmann_json::nlohmann_json
                                                   tomlplusplus::tomlplusplus PNG::PNG PkgConfig::md)

set(conformance ${PROJECT_SOURCE_DIR}/conformance)
file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${conformance} ${conformance}/c64/*.a
     ${conformance}/c64/*.prg ${conformance}/a500/*.s ${conformance}/a500/*.exe)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/conformance_files.cpp)
embed_files(${embedded} workflows/conform/catalogue.hpp latchtrace::conform::conformance_files
            ${conformance} ${programs})
target_sources(latchtrace_workflows PRIVATE ${embedded})
set_source_files_properties(${embedded} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
install(DIRECTORY ${conformance}/c64 ${conformance}/a500
        DESTINATION ${CMAKE_INSTALL_DATADIR}/latchtrace/conformance)

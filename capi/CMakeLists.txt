include(CMakePackageConfigHelpers)

add_library(latchtrace_capi OBJECT writer.cpp latchtrace.h)
own_headers(latchtrace_capi PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(latchtrace_capi PRIVATE latchtrace_steps)

# An installed library must stand alone, so both hold the run builder's layer and those below it.
set(objects)
foreach(layer capi steps isa schemas machines base)
  list(APPEND objects $<TARGET_OBJECTS:latchtrace_${layer}>)
endforeach()
# By their plain names, so that a project in C links the static library without finding them first.
set(needed capnp kj fmt zstd xxhash pthread stdc++ m)

add_library(latchtrace_shared SHARED ${objects})
target_link_libraries(latchtrace_shared PRIVATE ${needed})
target_link_options(latchtrace_shared PRIVATE
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(latchtrace_shared PROPERTIES EXPORT_NAME latchtrace SOVERSION 0
                                                   VERSION ${PROJECT_VERSION})

add_library(latchtrace_static STATIC ${objects})
target_link_libraries(latchtrace_static INTERFACE ${needed})
set_target_properties(latchtrace_static PROPERTIES EXPORT_NAME static)

foreach(library latchtrace_shared latchtrace_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME latchtrace LINKER_LANGUAGE CXX)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
  # Building the tool is then enough for `cmake --install`.
  cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${PROJECT_SOURCE_DIR}]]
                                           CALL add_dependencies latchtrace ${library})")
endforeach()

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/latchtrace)
install(TARGETS latchtrace_shared latchtrace_static EXPORT latchtrace
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES latchtrace.h TYPE INCLUDE)
install(EXPORT latchtrace NAMESPACE latchtrace:: FILE latchtrace-config.cmake DESTINATION ${package})
write_basic_package_version_file(latchtrace-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/latchtrace-config-version.cmake DESTINATION ${package})

file(RELATIVE_PATH pc_to_prefix /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
list(TRANSFORM needed PREPEND -l OUTPUT_VARIABLE static_flags)
list(JOIN static_flags " " static_flags)
configure_file(latchtrace.pc.in latchtrace.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/latchtrace.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(DIRECTORY example DESTINATION ${CMAKE_INSTALL_DOCDIR})

# So that it is held to the project's warnings and lint. The tests build it as a user would.
if(LATCHTRACE_TESTS)
  add_executable(capi_example example/tiny6510.c)
  target_link_libraries(capi_example PRIVATE latchtrace_shared)
endif()

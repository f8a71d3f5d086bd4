# What every model implements and uses. The folders below see these headers, and not one another.
file(GLOB headers CONFIGURE_DEPENDS *.hpp)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(latchtrace_model STATIC ${sources})
own_headers(latchtrace_model PUBLIC ${headers})
target_link_libraries(latchtrace_model PUBLIC latchtrace_schemas)

foreach(folder mos6510 m68000 cia c64 a500)
  add_subdirectory(${folder})
endforeach()

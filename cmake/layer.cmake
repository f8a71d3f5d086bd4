# add_layer(NAME DEPENDENCY...): every source below the current folder becomes latchtrace_NAME.
function(add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.hpp)
  add_library(latchtrace_${name} STATIC ${sources})
  set_target_properties(latchtrace_${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(latchtrace_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(latchtrace_${name} PUBLIC ${ARGN})
endfunction()

# own_headers(TARGET SCOPE PATH...): lets the target, and with SCOPE those that link it, include the
# folders or files given, by their paths from the project's root. The root itself is on no include
# path: each target has a folder of links to what it owns, so a wrong include does not compile.
function(own_headers target scope)
  set(view ${PROJECT_BINARY_DIR}/include/${target})
  foreach(path ${ARGN})
    file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${path})
    cmake_path(GET name PARENT_PATH parent)
    file(MAKE_DIRECTORY ${view}/${parent})
    file(CREATE_LINK ${path} ${view}/${name} SYMBOLIC)
  endforeach()
  target_include_directories(${target} ${scope} ${view})
endfunction()

# add_layer(NAME DEPENDENCY... [EXCEPT FOLDER]): every source below the current folder, but for a
# subfolder that is a layer of its own, becomes latchtrace_NAME.
function(add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" EXCEPT "")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.hpp)
  if(layer_EXCEPT)
    file(GLOB_RECURSE others CONFIGURE_DEPENDS ${layer_EXCEPT}/*)
    list(REMOVE_ITEM sources ${others})
  endif()
  add_library(latchtrace_${name} STATIC ${sources})
  set_target_properties(latchtrace_${name} PROPERTIES LINKER_LANGUAGE CXX)
  own_headers(latchtrace_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(latchtrace_${name} PUBLIC ${layer_UNPARSED_ARGUMENTS})
endfunction()

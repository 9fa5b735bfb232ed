# rowtalk_library(NAME SOURCES ... [HEADERS ...] [PUBLIC libs...] [PRIVATE libs...])
#
# Makes the current folder the static library rowtalk::NAME. Only its HEADERS can be included from
# elsewhere, as "NAME/header.hpp", and only by targets that link it: each is symlinked into an
# include folder of the library's own, so an include against the layering fails to compile.
function(rowtalk_library name)
  cmake_parse_arguments(arg "" "" "SOURCES;HEADERS;PUBLIC;PRIVATE" ${ARGN})
  set(target rowtalk_${name})
  set(include_dir ${PROJECT_BINARY_DIR}/include/${target})
  file(REMOVE_RECURSE ${include_dir})
  file(MAKE_DIRECTORY ${include_dir}/${name})
  foreach(header IN LISTS arg_HEADERS)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${header} ${include_dir}/${name}/${header} SYMBOLIC)
  endforeach()

  add_library(${target} STATIC ${arg_SOURCES})
  add_library(rowtalk::${name} ALIAS ${target})
  target_include_directories(${target} PUBLIC ${include_dir})
  target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

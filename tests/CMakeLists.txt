find_package(doctest REQUIRED)

# Tests wait on other processes far more than they compute, and compile much faster unoptimised.
add_compile_options(-O0)
if(ROWTALK_SANITIZE)
  add_compile_options(-fno-sanitize=undefined,fuzzer-no-link)
endif()

add_subdirectory(support)

# rowtalk_test(NAME SOURCES ... [LINK libs...]): one doctest program, run by ctest as NAME.
function(rowtalk_test name)
  cmake_parse_arguments(arg "" "" "SOURCES;LINK" ${ARGN})
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE rowtalk::support ${arg_LINK})
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND ${name}_test)
  set_tests_properties(${name} PROPERTIES TIMEOUT 900)
endfunction()

add_subdirectory(protocol)
add_subdirectory(mcp_server)
add_subdirectory(agent_client)
add_subdirectory(eval)
add_subdirectory(fuzz)

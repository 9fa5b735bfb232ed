if(NOT seccomp_FOUND) # There is no sandbox on this system.
  return()
endif()

# The system's Python comes first, because that is the one for which scripts/test installs pandas.
find_program(ROWTALK_TEST_PYTHON python3 HINTS /usr/bin REQUIRED)

add_executable(without_call without_call.cpp)
target_link_libraries(without_call PRIVATE ${seccomp_LDFLAGS})
set_target_properties(without_call PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

rowtalk_test(sandbox
  SOURCES code_mode_test.cpp confinement_test.cpp interpreter_test.cpp
  LINK rowtalk::harness rowtalk::sandbox)
add_dependencies(sandbox_test rowtalk rowtalk-mcp without_call)
target_compile_definitions(sandbox_test PRIVATE ROWTALK_TEST_PYTHON="${ROWTALK_TEST_PYTHON}"
                                                ROWTALK_WITHOUT_CALL="$<TARGET_FILE:without_call>")
if(ROWTALK_SANITIZE STREQUAL "thread") # It takes every clone for a fork; the jail's shares memory.
  set_tests_properties(sandbox PROPERTIES DISABLED ON)
endif()

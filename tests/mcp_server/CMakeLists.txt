rowtalk_test(server
  SOURCES startup_test.cpp engines/guard_test.cpp engines/interruption_test.cpp
          engines/limits_test.cpp engines/mapping_test.cpp engines/reuse_test.cpp
          engines/transactions_test.cpp
          policy/config_test.cpp policy/hiding_test.cpp policy/roles_test.cpp
          tools/caps_test.cpp tools/databases_test.cpp tools/records_test.cpp
          tools/schema_library_test.cpp tools/values_test.cpp tools/whole_result_test.cpp
  LINK rowtalk::sqlite)

# Loaded into the server to kill it at a chosen write.
add_library(kill_switch MODULE changes/kill_switch.cpp)
target_link_libraries(kill_switch PRIVATE ${CMAKE_DL_LIBS})

rowtalk_test(changes
  SOURCES changes/approval_test.cpp changes/crash_test.cpp changes/journal_test.cpp
          changes/preview_test.cpp changes/random_database.cpp changes/undo_property.cpp
          changes/undo_property_test.cpp
          changes/undo_test.cpp
  LINK rowtalk::changes)
add_dependencies(changes_test kill_switch)
set_source_files_properties(changes/crash_test.cpp PROPERTIES
  COMPILE_DEFINITIONS KILL_SWITCH="$<TARGET_FILE:kill_switch>")

add_subdirectory(contract)
add_subdirectory(duckdb)
add_subdirectory(postgres)
add_subdirectory(schema)
add_subdirectory(changes/postgres)

# Again on the system's SQLite, which is what a build without a current one runs on.
if(ROWTALK_OWN_SQLITE)
  cmake_path(GET SQLite3_LIBRARY PARENT_PATH system_libraries)
  foreach(name server changes schema)
    add_test(NAME ${name}_on_system_sqlite COMMAND ${name}_test)
    set_tests_properties(${name}_on_system_sqlite
      PROPERTIES TIMEOUT 900 ENVIRONMENT ROWTALK_TEST_LIBRARIES=${system_libraries})
  endforeach()
endif()

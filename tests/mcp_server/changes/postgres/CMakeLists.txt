rowtalk_test(postgres_changes
  SOURCES ../undo_property.cpp commit_cutter.cpp connection_test.cpp inexact_test.cpp
          random_schema.cpp rows_test.cpp stamps_test.cpp undo_property_test.cpp
          version_18_test.cpp
  LINK rowtalk::harness rowtalk::postgres_support)
add_dependencies(postgres_changes_test rowtalk rowtalk-mcp)

rowtalk_test(contract
  SOURCES batch_test.cpp caps_test.cpp changes_test.cpp context_test.cpp drivers_test.cpp
          reads_test.cpp roles_test.cpp schema_test.cpp subject.cpp values_test.cpp
  LINK rowtalk::duckdb_support rowtalk::postgres_support)

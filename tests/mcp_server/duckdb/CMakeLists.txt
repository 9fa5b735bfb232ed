rowtalk_library(duckdb_support
  HEADERS owner.hpp
  SOURCES owner.cpp
  PUBLIC rowtalk::duckdb rowtalk::support)

rowtalk_test(duckdb
  SOURCES file_test.cpp guard_test.cpp schema_test.cpp values_test.cpp
  LINK rowtalk::duckdb_support)

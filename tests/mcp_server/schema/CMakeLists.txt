rowtalk_test(schema
  SOURCES cache_test.cpp check_sql_test.cpp date_storage_test.cpp glossary_test.cpp hints_test.cpp
          matches_test.cpp profile_test.cpp search_test.cpp)

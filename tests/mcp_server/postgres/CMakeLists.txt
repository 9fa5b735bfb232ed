add_subdirectory(support)

rowtalk_test(postgres
  SOURCES connection_test.cpp guard_test.cpp oversized_test.cpp roles_test.cpp schema_test.cpp
          values_test.cpp
  LINK rowtalk::postgres_support)
if(ROWTALK_SANITIZE)
  target_compile_definitions(postgres_test PRIVATE ROWTALK_SANITIZED)
endif()

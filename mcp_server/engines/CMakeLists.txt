rowtalk_library(engines
  HEADERS advice.hpp archive.hpp catalog.hpp comparisons.hpp delta.hpp driver.hpp engine.hpp
          format.hpp granted_catalog.hpp grants.hpp packing.hpp readers_in_the_way.hpp
          shared_library.hpp sql_checks.hpp statement_error.hpp tokens.hpp value.hpp
  SOURCES advice.cpp catalog.cpp comparisons.cpp delta.cpp engine.cpp format.cpp granted_catalog.cpp
          grants.cpp packing.cpp shared_library.cpp sql_checks.cpp tokens.cpp value.cpp
  PUBLIC rowtalk::base
  PRIVATE ${CMAKE_DL_LIBS})

add_subdirectory(postgres)
add_subdirectory(duckdb)
add_subdirectory(sqlite)

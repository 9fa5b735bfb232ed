pkg_check_modules(test_libpq REQUIRED IMPORTED_TARGET libpq)

rowtalk_library(postgres_support
  HEADERS cluster.hpp database.hpp
  SOURCES cluster.cpp database.cpp
  PUBLIC rowtalk::support
  PRIVATE PkgConfig::test_libpq)

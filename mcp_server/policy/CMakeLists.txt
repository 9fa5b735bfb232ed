rowtalk_library(policy
  HEADERS config.hpp glossary_check.hpp roles.hpp
  SOURCES config.cpp glossary_check.cpp roles.cpp
  PUBLIC rowtalk::engines
  PRIVATE rowtalk::options)

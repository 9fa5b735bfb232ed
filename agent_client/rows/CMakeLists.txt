find_package(simdjson REQUIRED)

rowtalk_library(rows
  HEADERS decoder.hpp rows.hpp writers.hpp
  SOURCES decoder.cpp writers.cpp
  PUBLIC rowtalk::base
  PRIVATE simdjson::simdjson)

rowtalk_library(conversations
  HEADERS archive.hpp
  SOURCES archive.cpp format.cpp
  PUBLIC rowtalk::model)

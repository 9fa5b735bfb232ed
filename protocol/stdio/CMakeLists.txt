rowtalk_library(stdio
  HEADERS lines.hpp pipe_transport.hpp serve.hpp
  SOURCES lines.cpp pipe_transport.cpp serve.cpp
  PUBLIC rowtalk::mcp)

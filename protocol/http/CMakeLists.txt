rowtalk_library(http
  HEADERS serve.hpp
  SOURCES body_budget.cpp connection.cpp endpoint.cpp gate.cpp legacy_sessions.cpp serve.cpp
          socket.cpp stateless.cpp
  PUBLIC rowtalk::mcp
  PRIVATE Boost::headers)

rowtalk_library(servers
  HEADERS changes.hpp child_process.hpp launch.hpp other_servers.hpp outcome.hpp person.hpp
          server.hpp toolbox.hpp
  SOURCES changes.cpp child_process.cpp error_pipe.cpp form.cpp http_exchange.cpp
          http_transport.cpp link.cpp mirrored_headers.cpp other_servers.cpp server.cpp toolbox.cpp
  PUBLIC rowtalk::mcp rowtalk::rows
  PRIVATE rowtalk::net rowtalk::stdio Boost::filesystem $<TARGET_NAME_IF_EXISTS:Boost::process>)

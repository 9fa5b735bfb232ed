rowtalk_library(mcp
  HEADERS client.hpp dispatcher.hpp extensions.hpp jsonrpc.hpp library.hpp server.hpp session.hpp tool.hpp
          transport.hpp
          wire.hpp
  SOURCES client.cpp dispatcher.cpp jsonrpc.cpp library_methods.cpp methods.cpp open_questions.cpp
          progress.cpp server.cpp session.cpp wire.cpp
  PUBLIC rowtalk::base Threads::Threads)

find_package(OpenSSL REQUIRED COMPONENTS Crypto)

rowtalk_library(local
  HEADERS download.hpp hub.hpp model_server.hpp
  SOURCES download.cpp hub.cpp model_server.cpp ollama_import.cpp
  PUBLIC rowtalk::model rowtalk::servers
  PRIVATE OpenSSL::Crypto)

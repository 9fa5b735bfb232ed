find_package(CURL 7.87 REQUIRED)

rowtalk_library(net
  HEADERS event_stream.hpp http.hpp pause.hpp secrets.hpp url.hpp
  SOURCES event_stream.cpp http.cpp pause.cpp secrets.cpp url.cpp
  PUBLIC rowtalk::base
  PRIVATE CURL::libcurl)

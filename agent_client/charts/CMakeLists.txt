rowtalk_library(charts
  HEADERS chart.hpp drawing.hpp svg.hpp
  SOURCES axis.cpp chart.cpp drawing.cpp svg.cpp
  PUBLIC rowtalk::rows rowtalk::terminal)

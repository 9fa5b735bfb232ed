rowtalk_library(agent
  HEADERS agent.hpp own_tool.hpp dialogue.hpp sql_in_text.hpp sql_writer.hpp
  SOURCES agent.cpp compact_tools.cpp dialogue.cpp fenced_code.cpp grounding.cpp prompt.cpp python_tool.cpp
          sql_in_text.cpp sql_writer.cpp
  PUBLIC rowtalk::model rowtalk::sandbox rowtalk::servers
  PRIVATE Boost::headers)

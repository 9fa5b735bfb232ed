rowtalk_library(tools
  HEADERS database.hpp schema_library.hpp tool_context.hpp toolbox.hpp
  SOURCES arguments.cpp audit.cpp batch_tool.cpp change_call.cpp database.cpp filters.cpp
          history_tools.cpp json_values.cpp listing_tool.cpp no_match.cpp read_tools.cpp rerun_command.cpp
          row_writer.cpp samples.cpp schema_library.cpp spool.cpp tool_spec.cpp toolbox.cpp
          whole_result.cpp write_tools.cpp
  PUBLIC rowtalk::changes rowtalk::mcp rowtalk::schema
  PRIVATE rowtalk::policy)

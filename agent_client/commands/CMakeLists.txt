rowtalk_library(commands
  HEADERS command_line.hpp commands.hpp
  SOURCES ask.cpp chart_tool.cpp chosen_model.cpp command_line.cpp commands.cpp conversation.cpp
          doctor.cpp export.cpp history.cpp host_config.cpp local_model.cpp output_file.cpp
          python.cpp reads.cpp report.cpp saved_conversation.cpp session.cpp steps.cpp to_sql.cpp
          tools.cpp trace.cpp
          chat/chat.cpp chat/completion.cpp chat/greeting.cpp chat/schema.cpp chat/shell.cpp
          chat/slash.cpp chat/slash_syntax.cpp chat/suggestions.cpp
  PUBLIC rowtalk::settings
  PRIVATE rowtalk::agent rowtalk::conversations rowtalk::charts rowtalk::terminal CLI11::CLI11)

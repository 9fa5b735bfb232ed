pkg_check_modules(editing REQUIRED IMPORTED_TARGET libedit md4c)

rowtalk_library(terminal
  HEADERS input_history.hpp interrupt.hpp line_editor.hpp markdown.hpp result_table.hpp sql_text.hpp
          styled.hpp table.hpp terminal.hpp width.hpp
  SOURCES held_signals.cpp input_history.cpp interrupt.cpp line_editor.cpp live_area.cpp markdown.cpp
          pastes.cpp result_table.cpp sql_text.cpp styled.cpp table.cpp terminal.cpp tty.cpp width.cpp
  PUBLIC rowtalk::rows rowtalk::stdio
  PRIVATE PkgConfig::editing PkgConfig::utf8proc Threads::Threads)

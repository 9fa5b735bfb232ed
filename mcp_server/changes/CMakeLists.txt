rowtalk_library(changes
  HEADERS effect.hpp journal.hpp preview.hpp summary.hpp write_path.hpp
  SOURCES delta_codec.cpp effect.cpp journal.cpp journal_store.cpp preview.cpp summary.cpp
          write_path.cpp
  PUBLIC rowtalk::engines
  PRIVATE rowtalk::policy SQLiteCpp)

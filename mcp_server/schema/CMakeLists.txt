rowtalk_library(schema
  HEADERS date_comparisons.hpp describe.hpp hints.hpp secret_columns.hpp
  SOURCES date_comparisons.cpp dates.cpp describe.cpp epochs.cpp glossary.cpp hints.cpp index.cpp
          index_file.cpp joins.cpp listing.cpp match_counts.cpp match_selection.cpp
          number_matches.cpp page.cpp profile.cpp question.cpp ranking.cpp render.cpp
          request_text.cpp search.cpp secret_columns.cpp shapes.cpp storage.cpp tally.cpp
          value_search.cpp words.cpp
  PUBLIC rowtalk::policy
  PRIVATE Boost::headers)

#pragma once

#include "engines/engine.hpp"

/// Finds what a statement compares with columns that the role can read, from its tokens alone. The
/// engine's catalog is used only if there is a candidate.
namespace rowtalk {

/// A text that a statement looks for in a column.
struct Comparison {
  std::string table;
  std::string column;
  std::string text;
  bool is_pattern = false;  ///< As for LIKE.
};

/// The first `max_count` of `column = 'text'` either way round, IS, IN and LIKE, through a cast or
/// a function such as lower(), and with params.
std::vector<Comparison> find_text_comparisons(const Statement& statement, size_t max_count,
                                              Engine& engine);

struct DateComparison {
  std::string table;
  std::string column;
  std::string text;  ///< Empty for an expression such as `date('now')`.
  bool is_equality = false;
};

/// Each comparison of a bare column with date text: a literal, a param, CURRENT_DATE or a call such
/// as `date()`. A column is left out if its statement also passes it to `typeof()`.
std::vector<DateComparison> find_date_comparisons(std::span<const Statement> statements,
                                                  Engine& engine);

}  // namespace rowtalk

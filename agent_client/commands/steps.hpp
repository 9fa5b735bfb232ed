#pragma once

#include <optional>
#include <string_view>

#include "model/message.hpp"
#include "servers/outcome.hpp"
#include "terminal/styled.hpp"

/// How a call and what came of it look.
namespace rowtalk::commands {

/// The call's name with all of its SQL or code, or else with its arguments. One line if `width` is
/// unlimited, but for code.
terminal::Lines lines_of_call(const model::ToolCall& call, size_t width);

/// In a few words, such as "3 rows".
std::string summary_of(const servers::Outcome& outcome);

struct ShownRows {
  terminal::Lines lines;
  size_t shown;    ///< How many rows they hold,
  size_t fetched;  ///< of this many in the result.
  bool truncated;  ///< The server's cap left more out.
  bool cut;        ///< Not all of a long value is shown.

  bool whole() const { return shown == fetched && !truncated && !cut; }

  /// Such as "3 rows" or "the first 20 of over 200 rows".
  std::string count() const;
};

/// The first rows of a result of Rowtalk's server, as a table. Nothing if it is no result with
/// rows.
std::optional<ShownRows> rows_of(const servers::Outcome& outcome, size_t width, size_t max_rows);

}  // namespace rowtalk::commands

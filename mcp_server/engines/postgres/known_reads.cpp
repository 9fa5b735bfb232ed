#include "known_reads.hpp"

#include <algorithm>

#include "engines/sql_checks.hpp"
#include "parameters.hpp"

namespace rowtalk::postgres {
namespace {

constexpr size_t kMostKnown = 256;
constexpr size_t kLongestKnown = 2000;

/// `sql` with 0 for each integer that stands alone, since no such number changes what a statement
/// names or does. With quotes of any kind, digits could be part of something else, so they stay.
std::string shape_of(std::string_view sql) {
  if (sql.find_first_of("'\"$") != std::string_view::npos) return std::string(sql);
  const auto parts_tokens = [&](size_t i) {
    return i >= sql.size() ||
           std::string_view(" \n(),=<>+-*").find(sql[i]) != std::string_view::npos;
  };
  std::string shape;
  for (size_t i = 0; i < sql.size();) {
    const size_t end =
        parts_tokens(i - 1) ? std::min(sql.find_first_not_of("0123456789", i), sql.size()) : i;
    const bool is_integer = end > i && parts_tokens(end);
    shape += is_integer ? '0' : sql[i];
    i = is_integer ? end : i + 1;
  }
  return shape;
}

}  // namespace

Command KnownReads::parse(std::string_view sql) {
  const std::string whole = number_marks(sql.substr(0, sql.find_last_not_of("; \n") + 1));
  const bool is_short = whole.size() <= kLongestKnown;
  std::string shape = is_short ? shape_of(whole) : "";
  if (const auto known = by_shape_.find(shape); known != by_shape_.end()) {
    Command command = known->second;
    command.sql = whole;
    return command;
  }
  std::vector<Command> commands = parse_script(whole);
  if (commands.size() > 1) refuse_several_reads();
  if (by_shape_.size() == kMostKnown) by_shape_.clear();
  if (is_short && commands[0].sql == whole) by_shape_.emplace(std::move(shape), commands[0]);
  return std::move(commands[0]);
}

}  // namespace rowtalk::postgres

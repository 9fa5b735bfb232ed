#include "match_counts.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "tally.hpp"

namespace rowtalk {
namespace {

constexpr size_t kMaxMatches = 10;
constexpr int64_t kMaxCountedRows = 10'000;
constexpr size_t kMaxKeyBytes = 40;

/// For all matches together. Only a lock or a slow network uses up the first.
constexpr Seconds kTotalTimeout{0.5};
constexpr Seconds kLargeTableTimeout{0.06};

struct MatchedRows {
  int64_t count = 0;
  bool is_exact = false;
  std::vector<Value> first_row;  ///< The matched column, and then the key's columns.
};

/// The primary key, if the role may read it, it is not a secret, and it says more than `column`.
std::vector<std::string> get_displayable_key(const Table& table, const std::string& column) {
  const bool is_displayable = std::ranges::all_of(table.primary_key, [&](const std::string& name) {
    return has_name(table.column_names(), name) && !holds_secrets(name);
  });
  const bool is_redundant = table.primary_key == std::vector{column};
  return is_displayable && !is_redundant ? table.primary_key : std::vector<std::string>();
}

MatchedRows read_matched_rows(Engine& engine, const Statement& statement,
                              const Deadline& deadline) {
  MatchedRows rows;
  const auto visit = [&](size_t column, const Cell& cell) {
    if (column == 0) ++rows.count;
    if (rows.count == 1)
      rows.first_row.push_back({cell.type, cell.integer, cell.real, std::string(cell.bytes)});
  };
  try {
    rows.is_exact = read_until(deadline, engine, statement, visit) && rows.count < kMaxCountedRows;
  } catch (const Error& error) {
    log::debug(error.what());  // For example, a number that is out of the column's range.
  }
  return rows;
}

std::string format_row_summary(const MatchedRows& rows, const std::vector<std::string>& key,
                               const Engine& engine) {
  if (!rows.is_exact) return rows.count > 1 ? "at least " + count_of(rows.count, "row") : "";
  std::vector<std::string> conditions;
  for (size_t i = 0; i < key.size() && rows.count == 1; ++i) {
    const Value& value = rows.first_row[i + 1];
    if (value.is_null() || value.type == ValueType::blob || value.bytes.size() > kMaxKeyBytes ||
        is_address(value.bytes)) {
      return "1 row";
    }
    conditions.push_back(engine.spell_name(key[i]) + " = " + display(value.view(), kMaxKeyBytes));
  }
  return count_of(rows.count, "row") + (conditions.empty() ? "" : ": " + join(conditions, ", "));
}

/// Returns false if the match is to be dropped.
bool count_match(Match& match, const Table& table, Engine& engine, const Deadline& deadline) {
  if (deadline.passed()) return match.requirement == Match::Requirement::none;
  const std::vector<std::string> key = get_displayable_key(table, match.column);
  const Column& column = table.column(match.column);
  Statement statement{.params = {match.value}, .is_built = true};
  // A number is bound as text, which the column's type converts. SQLite has untyped columns too.
  if (match.requirement != Match::Requirement::none && has_name({"", "any"}, column.type))
    statement.params.push_back(Value::of_integer(std::stoll(match.value.bytes)));
  statement.sql =
      fmt::format("SELECT {}{}{} FROM {} WHERE {} {} LIMIT {}", quote_name(column.name),
                  key.empty() ? "" : ", ", quote_names(key), table.sql_name(), comparable(column),
                  statement.params.size() == 1 ? "= ?" : "IN (?, ?)", kMaxCountedRows);
  const MatchedRows rows = read_matched_rows(engine, statement, deadline);
  match.row_summary = format_row_summary(rows, key, engine);
  if (match.requirement == Match::Requirement::none) return rows.count > 0 || !rows.is_exact;
  if (rows.count == 0) return false;
  match.value = rows.first_row[0];
  return match.requirement == Match::Requirement::any_row || (rows.is_exact && rows.count == 1);
}

}  // namespace

void count_matches(std::vector<Match>& matches, Engine& engine, const SchemaIndex& index,
                   const Deadline& call_deadline) {
  if (matches.empty()) return;
  // A copy, since a query invalidates what the catalog returned.
  std::map<size_t, Table> tables;
  for (const Match& match : matches) {
    if (!tables.contains(match.table))
      tables.emplace(match.table, engine.catalog().table(index.tables()[match.table].name));
  }
  const Deadline total(std::min(kTotalTimeout, call_deadline.remaining() / 2));
  Seconds large_table_time = kLargeTableTimeout;
  std::vector<Match> kept;
  for (Match& match : matches) {
    if (kept.size() == kMaxMatches) break;
    const bool is_large = !index.tables()[match.table].profile.has_all_values;
    // One slow scan leaves time for the lookups that an index makes fast.
    const Seconds timeout =
        std::min(total.remaining(), is_large ? large_table_time * 0.7 : kTotalTimeout);
    const Deadline deadline(timeout);
    const bool is_kept = count_match(match, tables.at(match.table), engine, deadline);
    if (is_large) large_table_time -= timeout - deadline.remaining();
    const auto is_duplicate = [&](const Match& other) {
      return other.table == match.table && other.column == match.column &&
             other.value == match.value;
    };
    if (is_kept && std::ranges::none_of(kept, is_duplicate)) kept.push_back(std::move(match));
  }
  matches = std::move(kept);
  engine.start_call(call_deadline);
}

}  // namespace rowtalk

#include "schema/date_comparisons.hpp"

#include <set>
#include <tuple>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "dates.hpp"
#include "engines/comparisons.hpp"
#include "epochs.hpp"
#include "profile.hpp"
#include "storage.hpp"

namespace rowtalk {
namespace {

constexpr int kProbedRows = 200;
constexpr Seconds kReadProbeTimeout{0.1};
constexpr Seconds kWriteProbeTimeout{1};

struct StoredValues {
  std::vector<double> numbers;
  bool has_date_text = false;
  bool has_numbers_as_text = false;
};

/// Empty if the comparison is valid whatever numbers the column holds.
StoredValues probe_column(Engine& engine, const DateComparison& comparison, ProbeDepth depth,
                          const Cancellation& cancellation) {
  const Table& table = engine.catalog().table(comparison.table);
  const std::string type = ascii_lower(table.column(comparison.column).type);
  const bool is_dynamic = !engine.traits().rich_values;
  if (!is_dynamic && (type.starts_with("date") || type.starts_with("time"))) return {};
  const std::string column = quote_name(comparison.column);
  const std::string select = fmt::format("SELECT {} FROM {}", column, table.sql_name());
  const bool is_scan = depth != ProbeDepth::first_rows;
  const Deadline deadline(depth == ProbeDepth::longer_scan ? kWriteProbeTimeout : kReadProbeTimeout,
                          &cancellation);
  StoredValues stored;
  const auto visit = [&](size_t /*column*/, const Cell& cell) {
    double number = get_number(cell);
    if (cell.type == ValueType::text) {
      number = parse_timestamp_text(cell.bytes);
      stored.has_numbers_as_text |= number > 0;
      stored.has_date_text |= !find_date_layout(cell.bytes).empty();
    }
    if (number > 0) stored.numbers.push_back(number);
  };
  const auto read_where = [&](const std::string& condition) {
    const std::string sql =
        fmt::format("{}{}{} LIMIT {}", select, condition.empty() ? "" : " WHERE " + column,
                    condition, kProbedRows);
    read_until(deadline, engine, {.sql = sql, .is_built = true}, visit);
  };
  read_where(is_scan ? " IS NOT NULL" : "");
  // In SQLite only numbers sort before the empty text.
  if (is_scan && is_dynamic && stored.numbers.empty() && !is_text_type(type))
    read_where(fmt::format(" > 0 AND {} < ''", column));
  if (stored.numbers.empty() || !comparison.is_equality) return stored;
  // To pick out a text that is stored among numbers is valid.
  bool is_stored = false;
  if (is_dynamic || stored.has_date_text) {
    read_until(deadline, engine,
               {fmt::format("{} WHERE {} = ? LIMIT 1", select, column),
                {Value::of_text(comparison.text)},
                true},
               [&](size_t /*column*/, const Cell& /*cell*/) { is_stored = true; });
  }
  return is_stored ? StoredValues() : stored;
}

std::string format_message(const Engine& engine, const DateComparison& comparison,
                           const StoredValues& stored) {
  const std::vector<EpochGroup> groups = group_by_epoch(stored.numbers);
  // Numbers that are not timestamps may be legitimate among text, as the season 2010 beside
  // '2010-11'.
  if (groups.empty() &&
      (stored.has_numbers_as_text || stored.has_date_text || comparison.is_equality))
    return {};
  std::string message = fmt::format(
      "{}.{} stores {}{}, which do not compare correctly with date text. Compare it with a number",
      engine.spell_table(comparison.table), engine.spell_name(comparison.column),
      stored.has_date_text ? "both date text and " : "",
      groups.empty() ? "numbers" : groups[0].describe());
  const auto day = parse_iso_date(comparison.text);
  if (day && !groups.empty()) {
    std::vector<std::string> numbers;
    for (const Epoch* epoch : groups[0].epochs) {
      const double number = epoch->encode(*day);
      numbers.push_back(fmt::format("{:.{}f}", number, epoch->units_per_second < 1 ? 1 : 0));
    }
    message +=
        fmt::format(": {} 00:00 UTC is {}", comparison.text.substr(0, 10), join(numbers, " or "));
  }
  const bool suggests_typeof = stored.has_date_text && !engine.traits().rich_values;
  return message + (suggests_typeof ? ". Use typeof() to treat each form separately." : ".");
}

}  // namespace

std::string check_date_comparisons(Engine& engine, std::span<const Statement> statements,
                                   ProbeDepth depth, const Cancellation& cancellation) {
  std::set<std::tuple<std::string, std::string, bool>> probed;
  try {
    for (const DateComparison& comparison : find_date_comparisons(statements, engine)) {
      if (holds_secrets(comparison.column) ||
          !probed.emplace(comparison.table, comparison.column, comparison.is_equality).second) {
        continue;
      }
      engine.start_call(Deadline(kWriteProbeTimeout, &cancellation));
      const StoredValues stored = probe_column(engine, comparison, depth, cancellation);
      if (stored.numbers.empty()) continue;
      if (std::string message = format_message(engine, comparison, stored); !message.empty())
        return message;
    }
  } catch (const Error& error) {
    log::debug(error.what());  // The statement itself reports a table that cannot be read.
  }
  return {};
}

}  // namespace rowtalk

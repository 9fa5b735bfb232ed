#include "changes/preview.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.hpp"
#include "engines/packing.hpp"

namespace rowtalk {
namespace {

constexpr size_t kMaxActionBytes = 2000;
constexpr size_t kMaxValueBytes = 60;
constexpr size_t kMaxColumnsShown = 8;
constexpr size_t kColumnsThatIdentify = 2;
constexpr size_t kMaxTablesSampled = 5;

std::vector<std::string> row_clauses(const Summary& summary) {
  struct Action {
    const char* verb;
    int64_t Counts::* count;
  };
  constexpr std::array kActions = {Action{"deletes", &Counts::deleted},
                                   Action{"updates", &Counts::updated},
                                   Action{"inserts", &Counts::inserted}};
  constexpr std::array kCauses = {"", " by cascade", " by trigger"};
  std::vector<std::string> clauses;
  const char* last_verb = nullptr;
  for (const TableSummary& table : summary.tables) {
    for (const auto& [verb, member] : kActions) {
      const int64_t count = table.counts.*member;
      if (count == 0) continue;
      const bool inserts = member == &Counts::inserted;
      const std::string amount =
          inserts || table.size < count
              ? count_of(count, "row")
              : fmt::format("{} of {}{}", count, table.larger ? "more than " : "",
                            count_of(table.size, "row"));
      clauses.push_back(fmt::format(
          "{}{} {} {}{}", verb == last_verb ? "" : std::string(verb) + ' ', amount,
          inserts ? "into" : "in", table.name, kCauses.at(static_cast<size_t>(table.cause))));
      last_verb = verb;
    }
  }
  return clauses;
}

/// Where two long texts first differ may be past what `display` shows, so skip their common start.
std::string display_beside(Cell cell, const Cell& other) {
  constexpr size_t kLeadIn = 15;
  if (cell.type != ValueType::text || other.type != ValueType::text || cell == other) {
    return display(cell, kMaxValueBytes);
  }
  const auto shared =
      static_cast<size_t>(std::ranges::mismatch(cell.bytes, other.bytes).in1 - cell.bytes.begin());
  if (shared + kLeadIn < kMaxValueBytes) return display(cell, kMaxValueBytes);
  cell.bytes.remove_prefix(utf8_prefix(cell.bytes, shared - kLeadIn).size());
  return "'…" + display(cell, kMaxValueBytes).substr(1);
}

/// An update shows the columns that say which row it is, and every column that changes.
std::string sample_line(char sign, const std::vector<std::string>& columns,
                        const std::vector<Cell>& row, const std::vector<Cell>& other) {
  if (row.empty()) return {};
  std::vector<std::string> parts;
  size_t position = 0;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].empty()) continue;
    ++position;
    const bool shown = other.empty() ? position <= kMaxColumnsShown
                                     : position <= kColumnsThatIdentify || row[i] != other[i];
    if (!shown) continue;
    parts.push_back(printable(columns[i]) + '=' +
                    display_beside(row[i], other.empty() ? Cell() : other[i]));
  }
  if (other.empty() && position > kMaxColumnsShown) parts.emplace_back("…");
  return fmt::format("{} {}\n", sign, join(parts, ", "));
}

std::string sample_lines(const TableSummary& table) {
  std::string lines = fmt::format("In {}:\n", printable(table.name));
  for (const TableSummary::Sample& sample : table.samples) {
    const std::vector<Cell> before = unpack(sample.before);
    const std::vector<Cell> after = unpack(sample.after);
    lines += sample_line('-', table.columns, before, after);
    lines += sample_line('+', table.columns, after, before);
  }
  const int64_t rest = table.counts.total() - std::ssize(table.samples);
  return rest == 0 ? lines : lines + fmt::format("  and {} more\n", rest);
}

/// Long SQL is cut after a whole line, if it has one that fits.
std::string indented(std::string_view action) {
  action = trim(action);
  std::string_view shown = utf8_prefix(action, kMaxActionBytes);
  if (shown.size() < action.size()) shown = shown.substr(0, shown.rfind('\n'));
  const std::string_view left_out = action.substr(shown.size());
  std::string lines;
  for (std::string_view rest = shown; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    if (!trim(line).empty()) lines += fmt::format("    {}\n", printable(trim(line)));
  }
  if (left_out.empty()) return lines;
  const std::string amount = left_out.starts_with('\n')
                                 ? count_of(std::ranges::count(left_out, '\n'), "more line")
                                 : count_of(std::ssize(left_out), "more byte");
  return lines + fmt::format("    … and {}\n", amount);
}

}  // namespace

std::string headline(const Summary& summary) {
  std::vector<std::string> clauses;
  clauses.reserve(summary.schema.size());
  for (const SchemaNote& note : summary.schema) clauses.push_back(in_words(note, false));
  for (std::string& clause : row_clauses(summary)) clauses.push_back(std::move(clause));
  for (const std::string& table : summary.uncounted) {
    clauses.push_back(fmt::format("changes {} in a way that cannot be counted", table));
  }
  if (clauses.empty()) {
    return summary.changes_anything ? "This changes only an index." : "This changes nothing.";
  }
  if (clauses.size() > 1) clauses.back().insert(0, "and ");
  return fmt::format("This {}.", printable(join(clauses, ", ")));
}

std::string preview_text(const Summary& summary, std::string_view action) {
  std::string text = headline(summary) + '\n' + indented(action);
  for (size_t sampled = 0; const TableSummary& table : summary.tables) {
    if (!table.samples.empty() && ++sampled <= kMaxTablesSampled) text += sample_lines(table);
  }
  if (!summary.why_not_undoable.empty()) {
    return text + fmt::format("It CANNOT be undone: {}.", printable(summary.why_not_undoable));
  }
  const std::string stamps = printable(join(summary.stamps(), ", "));
  if (stamps.empty()) return text + "It can be undone.";
  return text + fmt::format("It can be undone, except for {}, which a trigger sets.", stamps);
}

}  // namespace rowtalk

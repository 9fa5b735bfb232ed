#include "changes/summary.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include <fmt/core.h>

namespace rowtalk {
namespace {

using Kind = TableDelta::Kind;

constexpr size_t kSamplesOfEachAction = 3;
constexpr size_t kHugeSampleBytes = 16 << 20;  ///< Samples are held whole, so one such is enough.
constexpr int64_t kRowsWorthCounting = 10'000;

uint64_t hash_of(std::string_view text) { return std::hash<std::string_view>()(text); }

/// The finaliser of SplitMix64. Sums of these do not depend on the order of rows.
uint64_t mix(uint64_t value) {
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

class Summarizer {
 public:
  explicit Summarizer(const Outline& outline) : outline_(outline) {
    for (const TableDelta& table : outline.tables) {
      tables_.push_back({table.name, table.cause, table.tally, table.columns, {}, table.stamps});
    }
  }

  /// Thrown to stop reading a table that is too large to keep; it has no counts to miss.
  struct Enough {};

  void add(const RowDelta& row) {
    const Kind kind = outline_.tables[row.table].kind;
    if (kind == Kind::counters) return;
    any_rows_ = true;
    if (kind != Kind::derived) bytes_ += std::ssize(row.before) + std::ssize(row.after);
    if (kind == Kind::internal) return;

    TableSummary& table = tables_[row.table];
    if (!row.before.empty()) {
      old_rows_ +=
          mix(hash_of(table.name) + mix(hash_of(row.before)) + (row.after.empty() ? 1 : 0));
    }
    if (kind == Kind::whole_before || kind == Kind::whole_after) {
      if (bytes_ > kMaxUndoBytes) throw Enough();
      return;
    }
    int64_t& count = row.before.empty()  ? table.counts.inserted
                     : row.after.empty() ? table.counts.deleted
                                         : table.counts.updated;
    if (++count > static_cast<int64_t>(kSamplesOfEachAction)) return;
    const bool is_huge = row.before.size() + row.after.size() > kHugeSampleBytes;
    if (is_huge && std::exchange(has_huge_sample_, true)) return;
    table.samples.push_back({std::string(row.before), std::string(row.after)});
  }

  Summary finish() {
    Summary summary{std::move(tables_), outline_.after.notes, outline_.uncounted,
                    outline_.why_not_undoable};
    if (bytes_ > kMaxUndoBytes) {
      summary.why_not_undoable =
          fmt::format("its rows come to more than the {} MiB that the journal keeps for one change",
                      kMaxUndoBytes >> 20);
    }
    std::erase_if(summary.tables,
                  [](const TableSummary& table) { return table.counts.total() == 0; });
    std::ranges::stable_sort(summary.tables, {}, &TableSummary::cause);
    summary.changes_anything = any_rows_ || !summary.tables.empty() || !summary.schema.empty() ||
                               !summary.uncounted.empty();

    summary.fingerprint = old_rows_ + hash_of(summary.why_not_undoable);
    for (const TableSummary& table : summary.tables) {
      const auto& [inserted, updated, deleted] = table.counts;
      summary.fingerprint +=
          hash_of(fmt::format("{} {} {} {}", inserted, updated, deleted, table.name));
    }
    for (const std::string& stamp : summary.stamps()) summary.fingerprint += hash_of(stamp);
    for (const SchemaNote& note : summary.schema)
      summary.fingerprint += hash_of(in_words(note, true));
    return summary;
  }

 private:
  const Outline& outline_;
  std::vector<TableSummary> tables_;
  uint64_t old_rows_ = 0;
  int64_t bytes_ = 0;
  bool any_rows_ = false;
  bool has_huge_sample_ = false;
};

int64_t existing_rows_touched(const TableSummary& table) {
  return table.counts.updated + table.counts.deleted;
}

}  // namespace

Effect Summary::effect() const {
  Effect effect;
  for (const TableSummary& table : tables) effect.changed.push_back({table.name, table.counts});
  for (const SchemaNote& note : schema) effect.schema.push_back(in_words(note, true));
  return effect;
}

std::vector<std::string> Summary::stamps() const {
  std::vector<std::string> names;
  for (const TableSummary& table : tables) {
    for (const size_t stamp : table.stamps) {
      const std::string& column = table.columns[stamp];
      names.push_back(column.empty() ? "a column of " + table.name : table.name + '.' + column);
    }
  }
  return names;
}

Summary summarize(const Delta& delta) {
  Summarizer summarizer(delta.outline());
  try {
    delta.for_each_row([&](const RowDelta& row) { summarizer.add(row); });
  } catch (const Summarizer::Enough&) {
    return summarizer.finish();
  }
  return summarizer.finish();
}

bool needs_approval(const Summary& summary, int64_t confirm_above, Engine& engine) {
  int64_t rows = 0;
  for (const TableSummary& table : summary.tables) rows += table.counts.total();
  if (rows > confirm_above || confirm_above == 0 || !summary.schema.empty() ||
      !summary.uncounted.empty() || !summary.why_not_undoable.empty() ||
      !summary.stamps().empty()) {
    return true;
  }
  return std::ranges::any_of(summary.tables, [&](const TableSummary& table) {
    const int64_t touched = existing_rows_touched(table);
    return touched > 1 && engine.count_rows(table.name, 2 * touched) < 2 * touched;
  });
}

const Table* redact_samples(TableSummary& table, Catalog& catalog) {
  const Table* seen = catalog.find(table.name);
  if (seen == nullptr || !seen->readable) {
    table.samples.clear();
    std::ranges::fill(table.columns, "");
    return nullptr;
  }
  for (std::string& column : table.columns) {
    if (has_name(seen->hidden_columns, column)) column.clear();
  }
  return seen;
}

void add_context(Summary& summary, Engine& engine) {
  for (TableSummary& table : summary.tables) {
    if (redact_samples(table, engine.catalog()) == nullptr) continue;
    const int64_t touched = existing_rows_touched(table);
    if (touched == 0) continue;
    const int64_t enough = std::max(kRowsWorthCounting, 2 * touched);
    const int64_t rows = engine.count_rows(table.name, enough + 1);
    table.size = std::min(rows, enough);
    table.larger = rows > enough;
  }
}

std::string in_words(const SchemaNote& note, bool past) {
  constexpr auto kVerbs =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"creates", "created"},
                                                                    {"drops", "dropped"},
                                                                    {"adds", "added"},
                                                                    {"renames", "renamed"},
                                                                    {"redefines", "redefined"},
                                                                    {"refreshes", "refreshed"}});
  const auto& [present_form, past_form] = kVerbs.at(static_cast<size_t>(note.verb));
  return fmt::format("{} {}", past ? past_form : present_form, note.object);
}

}  // namespace rowtalk

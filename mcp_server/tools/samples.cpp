#include "samples.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/json_text.hpp"
#include "base/log.hpp"
#include "engines/packing.hpp"
#include "schema/secret_columns.hpp"

namespace rowtalk {
namespace {

constexpr size_t kMaxSampleValueBytes = 100;
constexpr int64_t kMaxRowsOfSmallChange = 5;
constexpr size_t kMaxCommittedSampleBytes = 1500;

std::string image_json(const TableSummary& table, const std::string& image, Decimals decimals) {
  if (image.empty()) return "null";
  std::string text;
  const std::vector<Cell> row = unpack(image);
  for (size_t i = 0; i < row.size(); ++i) {
    if (table.columns[i].empty()) continue;
    text += text.empty() ? "" : ",";
    append_json_string(text, table.columns[i]);
    append_value_cut(text += ':', row[i], kMaxSampleValueBytes, decimals);
  }
  return '{' + text + '}';
}

/// Leaves only the columns that identify an updated row, and those that differ in some sample.
void omit_unchanged_columns(TableSummary& table, const std::vector<std::string>& key) {
  if (table.counts.updated != table.counts.total()) return;
  std::vector<bool> is_changed(table.columns.size());
  for (const TableSummary::Sample& sample : table.samples) {
    const std::vector<Cell> before = unpack(sample.before);
    const std::vector<Cell> after = unpack(sample.after);
    for (size_t i = 0; i < std::min(before.size(), after.size()); ++i) {
      if (before[i] != after[i]) is_changed[i] = true;
    }
  }
  for (size_t i = 0; i < table.columns.size(); ++i) {
    if (!is_changed[i] && !has_name(key, table.columns[i])) table.columns[i].clear();
  }
}

}  // namespace

std::string samples_json(const Summary& summary, size_t room, Decimals decimals) {
  std::string text;
  for (const TableSummary& table : summary.tables) {
    for (const TableSummary::Sample& sample : table.samples) {
      const std::string entry = fmt::format(
          R"({}{{"table":{},"before":{},"after":{}}})", text.empty() ? "" : ",", dump(table.name),
          image_json(table, sample.before, decimals), image_json(table, sample.after, decimals));
      if (text.size() + entry.size() <= room) text += entry;
    }
  }
  return '[' + text + ']';
}

std::string format_committed_samples(Summary summary, Engine& engine, size_t max_bytes,
                                     Decimals decimals) {
  int64_t row_count = 0;
  for (const TableSummary& table : summary.tables) {
    if (std::ssize(table.samples) != table.counts.total()) return {};
    row_count += table.counts.total();
  }
  if (row_count == 0 || row_count > kMaxRowsOfSmallChange || !summary.schema.empty()) return {};
  try {
    Catalog& catalog = engine.catalog();
    for (TableSummary& table : summary.tables) {
      const Table* visible = redact_samples(table, catalog);
      // Without a key, it takes the whole row to say which one changed.
      if (visible != nullptr && !visible->primary_key.empty())
        omit_unchanged_columns(table, visible->primary_key);
      std::ranges::replace_if(table.columns, holds_secrets, "");
    }
  } catch (const Error& error) {
    log::debug(error.what());  // The change is committed, and must be reported as such.
    return {};
  }
  std::string text = samples_json(summary, SIZE_MAX, decimals);
  return text != "[]" && text.size() <= std::min(max_bytes, kMaxCommittedSampleBytes) ? text : "";
}

}  // namespace rowtalk

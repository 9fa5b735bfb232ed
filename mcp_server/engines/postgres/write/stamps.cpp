#include "stamps.hpp"

#include <algorithm>
#include <unordered_map>

#include "finder.hpp"
#include "steps.hpp"

namespace rowtalk::postgres {
namespace {

/// Images, each with the one that is to stand in its place.
using Substitutes = std::unordered_map<std::string_view, std::string_view>;

/// The fields that could be stamps.
Positions times_of(const Layout& layout) {
  if (layout.triggers.empty() || layout.key.empty()) return {};
  Positions times = layout.all();
  std::erase_if(times, [&](size_t field) {
    const Oid type = layout.fields[field].base_type;
    return (type != kDate && type != kTimestamp && type != kTimestamptz) ||
           std::ranges::count(layout.key, field) > 0;
  });
  return times;
}

/// The fields that `row` updates. Empty unless all are among `allowed`, which is sorted.
Positions changed_among(const RowChange& row, const auto& allowed) {
  if (row.before.empty() || row.after.empty()) return {};
  Positions changed = changed_fields({&row, 1});
  if (!std::ranges::includes(allowed, changed)) changed.clear();
  return changed;
}

void substitute(Changes& changes, Oid table, std::string_view RowChange::* side,
                const Substitutes& substitutes) {
  std::vector<RowChange>& rows = changes.at(table);
  for (RowChange& row : rows) {
    const auto found = substitutes.find(row.*side);
    if (found != substitutes.end()) row.*side = found->second;
  }
  std::erase_if(rows, [](const RowChange& row) { return row.before == row.after; });
  if (rows.empty()) changes.erase(table);
}

/// The updates, of times alone, that would make the rows what `wanted` expects.
Changes times_astray(Transaction& transaction, Layouts& layouts, const Changes& wanted,
                     std::deque<std::string>& images) {
  Changes updates;
  for (const auto& [table, rows] : wanted) {
    const Layout& layout = layouts.of(table);
    const Positions times = times_of(layout);
    if (times.empty()) continue;
    std::unordered_map<std::string, std::string_view> by_key;
    for (const std::string_view image : images_of(rows, &RowChange::before)) {
      by_key[project(image, layout.key)] = image;
    }
    for (std::string& now : find_by_key(transaction, layout, rows)) {
      const std::string_view expected = by_key[project(now, layout.key)];
      if (changed_among({now, expected}, times).empty()) continue;
      updates[table].push_back({images.emplace_back(std::move(now)), expected});
    }
  }
  return updates;
}

}  // namespace

bool accept_stamps(const Changes& tried, const Changes& rest, Layouts& layouts,
                   Restored& restored) {
  bool has_any = false;
  for (const auto& [table, rows] : rest) {
    const Positions times = times_of(layouts.of(table));
    if (times.empty() || !tried.contains(table) || !restored.changes.contains(table)) continue;
    std::unordered_map<std::string_view, Positions> set_in_vain;
    for (const RowChange& row : restored.changes.at(table)) set_in_vain[row.after];
    for (const RowChange& row : tried.at(table)) {
      const auto wanted = set_in_vain.find(row.after);
      if (wanted != set_in_vain.end()) wanted->second = changed_among(row, times);
    }
    Substitutes stamped;
    for (const RowChange& row : rows) {
      const Positions fields = changed_among(row, times);
      if (fields.empty() || fields != set_in_vain[row.after]) continue;
      stamped[row.after] = restored.images.emplace_back(row.before);
      restored.stamps[table].insert(fields.begin(), fields.end());
      has_any = true;
    }
    substitute(restored.changes, table, &RowChange::after, stamped);
  }
  return has_any;
}

// A time that can be put back was set by somebody, and is later work.
void allow_for_stamps(Transaction& transaction, Layouts& layouts, Changes& wanted,
                      std::deque<std::string>& images) {
  const Changes updates = times_astray(transaction, layouts, wanted, images);
  if (updates.empty()) return;
  std::map<Oid, std::set<size_t>> stamps;
  Savepoint savepoint(transaction);
  try {
    stamps = restore(transaction, layouts, updates, {}).stamps;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::conflict) throw;
  }
  savepoint.roll_back();
  for (const auto& [table, rows] : updates) {
    Substitutes stamped;
    for (const RowChange& row : rows) {
      if (!changed_among(row, stamps[table]).empty()) stamped[row.after] = row.before;
    }
    substitute(wanted, table, &RowChange::before, stamped);
  }
}

}  // namespace rowtalk::postgres

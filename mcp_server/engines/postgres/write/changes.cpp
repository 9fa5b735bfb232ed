#include "changes.hpp"

#include <algorithm>
#include <unordered_map>

namespace rowtalk::postgres {

Changes inverse(Changes changes) {
  for (auto& [table, rows] : changes) {
    for (RowChange& row : rows) std::swap(row.before, row.after);
  }
  return changes;
}

void pair_up(std::vector<RowChange>& rows, const Positions& positions) {
  const auto inserts = [](const RowChange& row) { return row.before.empty(); };
  std::unordered_map<std::string, std::vector<RowChange*>> deletions;
  if (!positions.empty() && std::ranges::any_of(rows, inserts)) {
    for (RowChange& row : rows) {
      if (row.after.empty()) deletions[project(row.before, positions)].push_back(&row);
    }
  }
  for (RowChange& row : rows) {
    if (deletions.empty() || !inserts(row)) continue;
    const auto found = deletions.find(project(row.after, positions));
    if (found == deletions.end() || found->second.empty()) continue;
    std::swap(found->second.back()->after, row.after);
    found->second.pop_back();
  }
  std::erase_if(rows, [](const RowChange& row) { return row.before == row.after; });
}

Changes remainder(const Changes& wanted, const Changes& done, Layouts& layouts) {
  std::map<Oid, std::unordered_map<std::string_view, int64_t>> missing;
  for (const auto& [changes, sign] : {std::pair(&wanted, 1), std::pair(&done, -1)}) {
    for (const auto& [table, rows] : *changes) {
      for (const RowChange& row : rows) {
        if (!row.after.empty()) missing[table][row.after] += sign;
        if (!row.before.empty()) missing[table][row.before] -= sign;
      }
    }
  }
  Changes rest;
  for (auto& [table, images] : missing) {
    for (auto [image, count] : images) {
      for (; count > 0; --count) rest[table].push_back({{}, image});
      for (; count < 0; ++count) rest[table].push_back({image, {}});
    }
  }
  for (auto& [table, rows] : rest) pair_up(rows, layouts.of(table).key);
  return rest;
}

std::vector<std::string_view> images_of(std::span<const RowChange> rows,
                                        std::string_view RowChange::* side) {
  std::vector<std::string_view> images;
  for (const RowChange& row : rows) {
    if (!(row.*side).empty()) images.push_back(row.*side);
  }
  return images;
}

}  // namespace rowtalk::postgres

#include "row_diff.hpp"

#include "engines/packing.hpp"

namespace rowtalk::sqlite {

void RowDiff::for_each_difference(const Visitor& visit) const {
  std::string old_image;
  std::string new_image;
  if (touched != nullptr) {
    for (size_t i = 0; i < touched->rows.size(); ++i) {
      const auto partner = partners.find(i);
      const std::string& first_key = touched->rows[i].first_key;
      if (partner != partners.end() && first_key.empty()) continue;
      const std::string& last_key =
          touched->rows[partner == partners.end() ? i : partner->second].last_key;
      old_image.clear();
      new_image.clear();
      if (!first_key.empty()) before->fetch(unpack(first_key), old_image);
      if (!last_key.empty()) after->fetch(unpack(last_key), new_image);
      if (old_image != new_image) visit(old_image, new_image);
    }
    return;
  }
  if (before) {
    before->for_each([&](std::string_view image) {
      if (after) after->fetch(before->key_of(image), new_image);
      if (image != new_image) visit(image, new_image);
    });
  }
  if (after) {
    after->for_each([&](std::string_view image) {
      if (!before || !before->fetch(after->key_of(image), old_image)) visit({}, image);
    });
  }
}

void RowDiff::follow(const TouchedTable& table) {
  touched = &table;
  if (table.events.inserted == 0 || table.events.deleted == 0) return;
  std::string image;
  const auto identity = [&](const RowStore& store, const std::string& key) {
    return !key.empty() && store.fetch(unpack(key), image) ? store.identity_of(image) : "";
  };
  std::unordered_map<std::string, size_t> deleted;
  for (size_t i = 0; i < table.rows.size(); ++i) {
    if (table.rows[i].last_key.empty()) deleted[identity(*before, table.rows[i].first_key)] = i;
  }
  deleted.erase("");
  for (size_t i = 0; i < table.rows.size(); ++i) {
    if (!table.rows[i].first_key.empty()) continue;
    const auto match = deleted.find(identity(*after, table.rows[i].last_key));
    if (match != deleted.end()) partners.insert({{match->second, i}, {i, match->second}});
  }
}

std::vector<std::string> RowDiff::keys(bool of_before) const {
  std::vector<std::string> found;
  if (touched != nullptr) {
    for (const TouchedTable::Row& row : touched->rows) {
      const std::string& key = of_before ? row.first_key : row.last_key;
      if (!key.empty()) found.push_back(key);
    }
    return found;
  }
  for_each_difference([&](std::string_view old_image, std::string_view new_image) {
    const std::string_view image = of_before ? old_image : new_image;
    if (image.empty()) return;
    std::string& key = found.emplace_back();
    for (const Cell& cell : before->key_of(image)) pack(key, cell);
  });
  return found;
}

}  // namespace rowtalk::sqlite

#pragma once

#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "row_store.hpp"
#include "row_tracker.hpp"

namespace rowtalk::sqlite {

/// Compares one table as it was committed with the same table as the writer now has it.
struct RowDiff {
  using Visitor = std::function<void(std::string_view before, std::string_view after)>;

  /// An absent row has an empty image.
  void for_each_difference(const Visitor& visit) const;

  /// Takes the rows to compare from the hook. A row that was deleted and one that was inserted with
  /// the same primary key, as by REPLACE, are taken for one row.
  void follow(const TouchedTable& table);

  /// The packed keys, on one side, of the rows that may differ.
  std::vector<std::string> keys(bool of_before) const;

  // A side that is missing counts as empty.
  std::optional<RowStore> before;
  std::optional<RowStore> after;
  const TouchedTable* touched = nullptr;        ///< If null, the two are compared in full.
  std::unordered_map<size_t, size_t> partners;  ///< Such rows, each to the other, in `touched`.
};

}  // namespace rowtalk::sqlite

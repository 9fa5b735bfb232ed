#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "layout.hpp"

/// Differences between two states of some tables, and the arithmetic on them.
namespace rowtalk::postgres {

/// Packed images, each empty where the row is absent. They belong to someone else.
struct RowChange {
  std::string_view before;
  std::string_view after;

  bool operator==(const RowChange&) const = default;
};

/// By the oid of a Layout. No list is empty.
using Changes = std::map<Oid, std::vector<RowChange>>;

Changes inverse(Changes changes);

/// Among the deletions and insertions in `rows`, makes an update of each two that are the same at
/// `positions`. Then drops the updates that change nothing.
void pair_up(std::vector<RowChange>& rows, const Positions& positions);

/// What is left to do for `wanted`, once `done` has been done in its place.
Changes remainder(const Changes& wanted, const Changes& done, Layouts& layouts);

/// One side of each of `rows` that has it.
std::vector<std::string_view> images_of(std::span<const RowChange> rows,
                                        std::string_view RowChange::* side);

}  // namespace rowtalk::postgres

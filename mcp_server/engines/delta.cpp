#include "engines/delta.hpp"

#include <utility>

namespace rowtalk {

InverseDelta::InverseDelta(const Delta& original)
    : original_(original), outline_(original.outline()) {
  using enum TableDelta::Kind;
  std::swap(outline_.before, outline_.after);
  for (TableDelta& table : outline_.tables) {
    std::swap(table.tally.inserted, table.tally.deleted);
    table.cause = TableDelta::Cause::direct;
    if (table.kind == whole_before || table.kind == whole_after) {
      table.kind = table.kind == whole_before ? whole_after : whole_before;
    }
  }
}

void InverseDelta::for_each_row(const Visitor& visit) const {
  original_.for_each_row([&](const RowDelta& row) { visit({row.table, row.after, row.before}); });
}

}  // namespace rowtalk

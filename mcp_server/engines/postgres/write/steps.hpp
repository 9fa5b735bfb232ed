#pragma once

#include <map>
#include <vector>

#include "changes.hpp"

/// How to make some Changes in one statement. Foreign keys are checked only at its end, so cycles
/// among them do not matter; but unique indexes are checked row by row, so order does.
namespace rowtalk::postgres {

/// To be done in this order.
struct Steps {
  std::vector<RowChange> deletes;
  std::vector<RowChange> updates;
  std::vector<RowChange> inserts;
};

enum class Updating {
  in_place,     ///< Each after those that free its unique values.
  by_replacing  ///< A delete and an insert, which suits indexes on expressions too.
};

/// Leaves out the updates that ON UPDATE CASCADE will make by itself.
std::map<Oid, Steps> steps_for(const Changes& changes, Layouts& layouts, Updating updating);

/// The fields in which any of `updates` differs.
Positions changed_fields(std::span<const RowChange> updates);

}  // namespace rowtalk::postgres

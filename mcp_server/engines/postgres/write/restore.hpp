#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "changes.hpp"

namespace rowtalk::postgres {

struct Restoring {
  std::string_view hints;  ///< See Outline::hints.
  bool may_show_keys = false;
};

struct Restored {
  Changes changes;  ///< Those wanted, with the stamps that their rows really got.
  std::map<Oid, std::set<size_t>> stamps;  ///< The fields that got them; see stamps.hpp.
  std::string hints;                       ///< To the new rows.
  std::deque<std::string> images;          ///< Of the rows with stamps.
};

/// Makes `wanted`, and nothing else. Triggers and cascades cannot be turned off, so it traces what
/// really happened, and sets right what they did, until the two are equal but for stamps. Throws
/// `conflict`, with a clause, if they never are; the caller must then roll back.
Restored restore(Transaction& transaction, Layouts& layouts, const Changes& wanted,
                 const Restoring& how);

}  // namespace rowtalk::postgres

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "restore.hpp"

/// Looks up the rows of one table that are to be deleted or updated.
namespace rowtalk::postgres {

struct Place {
  std::string tableoid;
  std::string ctid;
};

/// Where the rows with each image are.
using Places = std::unordered_map<std::string_view, std::vector<Place>>;

/// Where the `before` of each of `rows` is. Throws `conflict` unless all are exactly as expected.
Places find_rows(Transaction& transaction, const Layout& layout, std::span<const RowChange> rows,
                 const Restoring& how);

/// The images of the rows that now have their keys. The table must have a key.
std::vector<std::string> find_by_key(Transaction& transaction, const Layout& layout,
                                     std::span<const RowChange> rows);

}  // namespace rowtalk::postgres

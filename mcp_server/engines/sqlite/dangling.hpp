#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "row_store.hpp"

/// Finds references that lead nowhere, for the two jobs that run with foreign keys off: dropping a
/// table, and undo. Many databases have some already, so callers compare before with after.
namespace rowtalk::sqlite {

/// Adds to `found` the result of another search, which may have met the same rows.
void merge(const Dangling& more, Dangling& found);

/// Scans every foreign key from or to one of `tables`.
Dangling dangling_around(Schema& schema, const std::set<std::string>& tables);

/// Every table and view, in lower case, whose rows or definitions `outline` speaks of.
std::set<std::string> tables_in(const Outline& outline);

/// The first entry that `found` has more of than each of `allowed`, as a clause; "" if none.
std::string first_excess(const Dangling& found, std::initializer_list<const Dangling*> allowed);

/// Adds the rows that had no parent `before`, and to which a write has given one among the rows of
/// `table` with the packed `keys` in `after`. Misses those that only a scan out of all proportion
/// to the write would find, in a large table with no index on its foreign key.
void add_adopted(Schema& before, const std::string& table, const RowStore& after,
                 const std::vector<std::string>& keys, Dangling& found);

/// Checks single rows of one table, so that the cost follows the change and not the table.
class RowReferences {
 public:
  RowReferences(Schema& schema, const std::string& table, const RowStore& store);

  /// Adds what the row itself leaves dangling.
  void check_row(RowStore::Key key, Dangling& found) const;

  /// Notes what others may refer to in a row that is about to go. Uses temporary tables.
  void note_leaving(RowStore::Key key);

  /// Adds the references to noted rows that nothing has taken the place of.
  void check_left_behind(Dangling& found);

 private:
  struct Probe {
    std::string description;
    std::string sql;
  };
  struct Inbound {
    std::string remember;
    std::string forget_present;
    std::string count_gone;
    Probe probe;
  };

  void prepare_inbound();

  Schema& schema_;
  std::string table_;
  const RowStore& store_;
  std::vector<Probe> outbound_;
  std::optional<std::vector<Inbound>> inbound_;
};

}  // namespace rowtalk::sqlite

#pragma once

#include <map>
#include <string>
#include <vector>

#include "engines/delta.hpp"
#include "transaction.hpp"

namespace rowtalk::postgres {

/// A table that stores rows, which a partitioned one does not, and what was done to it.
struct Heap {
  Oid oid = 0;
  Oid table = 0;  ///< The root of its partition tree, or itself.
  std::string sql_name;
  Counts events;  ///< Never too few. A row that is updated twice counts twice.
  bool is_readable = false;
  bool has_row_security = false;
  bool table_is_readable = false;
  bool table_has_row_security = false;
};

/// All that a transaction has written since some moment, by any means.
struct Activity {
  std::vector<Heap> heaps;
  std::vector<std::string> catalogs;        ///< System tables, such as "pg_class".
  std::vector<std::string> foreign_tables;  ///< Locked for writing; nothing counts their rows.
};

/// Another's schema change, committed since the snapshot, has left that no guide to a table.
class Overtaken : public Error {
 public:
  Overtaken() : Error(ErrorKind::busy, "Other work keeps redefining these tables. Try again.") {}
};

/// Reads the statistics that PostgreSQL keeps of the open transaction.
class ActivityMeter {
 public:
  /// Takes a first reading, since the counts may include earlier transactions of the session.
  explicit ActivityMeter(Transaction& transaction);

  /// Throws Overtaken.
  Activity since_start() const;

 private:
  Transaction& transaction_;
  std::map<Oid, Counts> start_;
};

}  // namespace rowtalk::postgres

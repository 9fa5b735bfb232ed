#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "activity.hpp"
#include "transaction.hpp"

namespace rowtalk::postgres {

/// By oid, the rows in some tables before a change. Nothing where the account cannot count them.
using Sizes = std::map<Oid, std::optional<int64_t>>;

Sizes sizes_of(Transaction& transaction, const TableNames& tables);

/// What a transaction has done to the definitions in the database since `past`.
class SchemaChange {
 public:
  SchemaChange(Transaction& transaction, const Past& past);

  /// The tables that were dropped, emptied or rewritten, whose old rows can no longer be counted.
  TableNames replaced() const;

  /// `sizes` has those of `replaced`, here and below.
  std::vector<SchemaNote> notes(const Sizes& sizes) const;

  /// TRUNCATE deletes rows and leaves no trace in the statistics. These are by the oid of the
  /// table, or of the root of its partitions; nothing where they cannot be counted.
  Sizes truncated(const Sizes& sizes, const Activity& activity) const;

 private:
  struct Object {
    std::string kind;  ///< Such as "table" or "column".
    Oid oid = 0;
    Oid owner = 0;  ///< The table that it comes and goes with, if any.
    std::string name;
    std::string sql_name;
    std::string shape;  ///< Differs once it is redefined.
    std::string file;   ///< Differs once its rows are replaced.

    bool has_rows() const { return kind == "table" || kind == "materialized view"; }
  };
  using Objects = std::map<std::string, Object>;

  Objects objects_in(const std::vector<Texts>& rows) const;
  std::optional<int64_t> size_now(Oid table) const;

  Transaction& transaction_;
  Objects before_;
  Objects after_;
};

}  // namespace rowtalk::postgres

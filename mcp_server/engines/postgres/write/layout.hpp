#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "transaction.hpp"

namespace rowtalk::postgres {

/// Indexes into Layout::fields.
using Positions = std::vector<size_t>;

/// A table as its rows are copied and put back. A partitioned table is one table.
struct Layout {
  struct Field {
    std::string name;
    std::string type;  ///< As SQL.
    Oid base_type = 0;
    bool is_fixed = false;  ///< GENERATED ALWAYS AS IDENTITY, which no UPDATE can set.
    bool picks_partition = false;
  };

  struct Reference {
    Positions fields;
    Oid parent = 0;
    std::vector<std::string> parent_columns;
    bool acts = false;         ///< A change to the parent can change this table.
    bool follows_key = false;  ///< ON UPDATE CASCADE.
  };

  Oid oid = 0;
  std::string name;      ///< As the catalog has it.
  std::string sql_name;  ///< Quoted, with its schema.
  bool is_partitioned = false;
  std::vector<Field> fields;       ///< All columns but the generated.
  Positions key;                   ///< Unique and never NULL. Empty if nothing is.
  std::vector<Positions> uniques;  ///< Those that are checked row by row.
  Positions indexed;               ///< Each leads a B-tree index.
  std::vector<Reference> references;
  std::vector<std::string> triggers;  ///< The user's own, and rules.

  /// The table's own rows, without those of its heirs, under the alias `t`.
  std::string source() const;

  /// Its name and fields. Images fit the table for as long as this stays the same.
  std::string definition() const;

  Positions all() const;

  /// Empty unless all of `columns` are fields.
  Positions find(const std::vector<std::string>& columns) const;

  /// Such as `t."a", t."b"`.
  std::string columns(const Positions& positions, std::string_view prefix = "t.") const;

  /// Packs the fields, which are in `row` from `first` on.
  std::string image(const Texts& row, size_t first) const;

  /// For each of `positions`, the text of an array of its values in `images`.
  std::vector<std::string> arrays(const Positions& positions,
                                  std::span<const std::string_view> images) const;

  /// The value at `position` in the rows that `unnested` gives, with its type.
  std::string value(size_t position) const;

  /// Such as `v.c0::integer, v.c3::text`.
  std::string values(const Positions& positions) const;
};

/// A FROM item, `v`, that has a row for each element of some arrays. `arrays` is SQL for those of
/// Layout::arrays. With `has_places` two more follow, of `tableoid`s and `ctid`s: `rel` and `tid`.
std::string unnested(const Positions& positions, const std::vector<std::string>& arrays,
                     bool has_places = false);

/// The part of a packed row at `positions`.
std::string project(std::string_view image, const Positions& positions);

/// The tables that one transaction has to do with. What it returns lasts as long as it does.
class Layouts {
 public:
  explicit Layouts(Transaction& transaction) : transaction_(transaction) {}

  const Layout& of(Oid table);

  /// The table that now has the name in a Layout::definition, or null.
  const Layout* named_in(std::string_view definition);

 private:
  Transaction& transaction_;
  std::map<Oid, Layout> layouts_;
};

}  // namespace rowtalk::postgres

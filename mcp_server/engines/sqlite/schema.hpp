#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "connection.hpp"
#include "engines/catalog.hpp"
#include "engines/delta.hpp"

namespace rowtalk::sqlite {

/// How a table's rows are stored: what it takes to copy one out and put it back exactly.
struct Layout {
  /// Every stored column that can be written, after a name for the rowid if no column is one.
  std::vector<std::string> columns;
  bool starts_with_rowid = false;

  struct KeyPart {
    size_t column;  ///< An index into `columns`.
    int cid;        ///< Its number in the table.
    std::string collation;
  };
  /// Empty if columns have taken all three names of the rowid.
  std::vector<KeyPart> key;
  bool without_rowid = false;
  /// The columns, by index, that make a row "the same row" to a person. Empty if none do.
  std::vector<size_t> identity;
  std::vector<std::vector<std::string>> indexes;  ///< The columns of each index of every row.

  /// False where SQLite versions disagree on the numbers by which the pre-update hook knows the key
  /// columns: after a virtual generated column, in a WITHOUT ROWID table.
  bool hook_knows_key = true;
};

/// A foreign key, with the table that declares it.
struct Reference {
  std::string child;
  const ForeignKey* key;
};

/// The whole schema as one connection saw it at one moment. Make a new one when that changes.
class Schema : public Catalog {
 public:
  explicit Schema(Connection& connection);

  /// Goes up with every change to the schema.
  static int64_t current_version(Connection& connection);
  int64_t version() const { return version_; }
  bool is_current() const;

  Connection& connection() const { return connection_; }

  /// In the order of `sqlite_schema`. Automatic indexes, which have no SQL, are among them.
  const std::vector<SchemaObject>& objects() const { return objects_; }
  const SchemaObject* object(std::string_view type, std::string_view name) const;

  /// Leaves out SQLite's own tables and the shadow tables, which `find` still finds.
  const std::vector<std::string>& names() override { return names_; }
  const Table* find(std::string_view name) override;

  /// Null unless `name` is a table, virtual or not.
  const Layout* layout(std::string_view name);

  /// Why an undo could not put a row into the table `name`, as when an index needs a collation that
  /// only its application has; "" if it could.
  const std::string& why_not_insertable(std::string_view name);

  /// The foreign keys, of any table, whose parent is `name`.
  const std::vector<Reference>& references_to(std::string_view name);

  /// The SQL of the table `name`, and of the full-text tables that index it from outside: all that
  /// has to be unchanged for its old rows to be put back.
  std::string definition(std::string_view name) const;

  /// The virtual table whose data the table `name` stores, or null if it is no shadow table.
  const SchemaObject* shadow_owner(std::string_view name) const;

 private:
  struct Details {
    Table table;
    Layout layout;
    std::optional<std::string> why_not_insertable;
  };

  Details* details(std::string_view name);
  void load_columns(Details& details);
  void load_indexes(Details& details);
  void load_foreign_keys(Table& table);

  Connection& connection_;
  int64_t version_;
  std::vector<SchemaObject> objects_;
  std::vector<std::string> names_;
  // The keys of these are in lower case.
  std::unordered_map<std::string, size_t> object_index_;
  std::unordered_multimap<std::string, size_t> triggers_by_table_;
  std::unordered_multimap<std::string, size_t> text_indexes_by_table_;
  std::unordered_map<std::string, Details> details_;
  std::optional<std::map<std::string, std::vector<Reference>>> references_;
};

/// Inserts one row, with a `?` for each of `layout.columns`.
std::string insert_sql(std::string_view table, const Layout& layout);

/// Has rows stored just as they are given: with no trigger, foreign key or CHECK.
void set_verbatim(Connection& connection, bool verbatim);

/// What is in the parentheses after each `keyword`, such as CHECK.
std::vector<std::string> expressions_after(std::string_view keyword, std::string_view sql);

/// The name of the module, in lower case, if `object` is a virtual table; otherwise "".
std::string module_of(const SchemaObject& object);

/// The table, in lower case, whose rows the full-text table `object` indexes in place; else "".
std::string external_content(const SchemaObject& object);

/// Whether the name is of the kind that SQLite keeps for its own tables and indexes.
bool is_reserved(std::string_view name);

/// Whether `name`, in lower case, is one of the tables that hold the text of every definition.
bool is_schema_table(std::string_view name);

/// `main."name"`, which no temporary table can stand in for.
std::string in_main(std::string_view name);

}  // namespace rowtalk::sqlite

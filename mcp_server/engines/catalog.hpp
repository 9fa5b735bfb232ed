#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rowtalk {

struct Column {
  std::string name;
  std::string type;
  bool not_null = false;
  bool generated = false;
  std::string default_sql;  ///< Empty if there is no default.
  std::string comment;
  std::vector<std::string> labels;  ///< The values of an enum.
  bool is_nested = false;           ///< It holds lists, records or JSON.
  std::string compared_as;          ///< If its type has no equality or order, one to cast it to.
};

struct ForeignKey {
  std::vector<std::string> columns;
  std::string parent;
  std::vector<std::string> parent_columns;
  std::string on_delete;  ///< Such as "CASCADE". Empty for the default, NO ACTION.
  std::string on_update;
};

/// A table or a view.
struct Table {
  enum class Kind { table, view, virtual_table };

  std::string name;  ///< As people, grants and journals know it: `orders`, `sales.orders`.
  Kind kind = Kind::table;
  std::string module;  ///< What implements a virtual table, such as "fts5".
  std::vector<Column> columns;
  std::vector<std::string> primary_key;
  std::vector<ForeignKey> foreign_keys;
  std::vector<std::vector<std::string>> unique;  ///< Sets of columns.
  std::vector<std::string> checks;               ///< Their expressions.
  std::vector<std::string> indexes;              ///< Each as `name(columns)`.
  std::vector<std::string> triggers;
  std::string problem;  ///< Why it cannot be used, as for a view of a table that is gone.

  /// Names that pick out one row in SQL; a pseudo-column may be among them. Empty if none do.
  std::vector<std::string> row_key;

  bool readable = true;                     ///< By the role; it may still be able to insert.
  std::vector<std::string> hidden_columns;  ///< Kept from the role, and so not in `columns`.

  std::string qualified_name;  ///< Such as `"sales"."orders"`. Empty if there are no schemas.
  std::string comment;
  std::string partitioning;  ///< Such as "partitioned by RANGE (day)". Empty for most.
  std::string row_security;  ///< How row security affects this account. Empty if it is disabled.

  /// The table in SQL that is to be run.
  std::string sql_name() const;

  std::vector<std::string> column_names() const;

  /// The column that a person means by `wanted`, whatever its case. Throws `invalid`, with the
  /// nearest names, if there is none or several; `denied` if it is hidden.
  const Column& column(std::string_view wanted) const;
};

/// A function, procedure or row security policy.
struct Definition {
  std::string kind;  ///< "Function", "Procedure" or "Policy".
  std::string name;
  std::string table;  ///< The table of a policy; otherwise empty.
  std::string sql;    ///< The signature, or the policy's clauses. Never a function's body.
  std::string comment;
};

/// The tables and views that a role can see. Details are loaded when first asked for.
class Catalog {
 public:
  virtual ~Catalog() = default;

  virtual const std::vector<std::string>& names() = 0;

  /// The table that SQL would mean by `name`; null if there is none that the role can see.
  virtual const Table* find(std::string_view name) = 0;

  /// Throws `denied` if `name` is a table that the role cannot see.
  virtual void deny_if_withheld(std::string_view /*name*/) {}

  /// Empty for a role that may not read everything, since a definition can name hidden columns.
  virtual std::vector<Definition> list_definitions() { return {}; }

  /// The table that a person means by `wanted`. Throws as Table::column does.
  const Table& table(std::string_view wanted);
};

/// A column in SQL that compares or sorts by it.
std::string comparable(const Column& column);

/// `name` as an SQL identifier.
std::string quote_name(std::string_view name);

/// The names as a list of SQL identifiers, each after `prefix`.
std::string quote_names(const std::vector<std::string>& names, std::string_view prefix = "");

/// Whether one of `names` is `name`, but for ASCII case.
bool has_name(const std::vector<std::string>& names, std::string_view name);

}  // namespace rowtalk

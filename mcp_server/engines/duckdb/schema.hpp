#pragma once

#include <map>
#include <set>

#include "connection.hpp"

namespace rowtalk::duckdb {

/// The tables and views of a file, as they were at one stamp. Those in the schema `main` go by
/// their bare names, and others as `schema.name`.
class Schema final : public Catalog {
 public:
  /// What a Table does not say.
  struct Source {
    std::string schema;
    std::string name;
    std::string sql;
    int64_t row_ids = 0;  ///< They count from 0. Deleted rows may still have theirs.
  };

  explicit Schema(Connection& connection);

  const std::vector<std::string>& names() override { return names_; }
  const Table* find(std::string_view name) override;

  const std::string& stamp() const { return stamp_; }
  const std::string& fingerprint() const { return fingerprint_; }
  const std::string& database_name() const { return database_; }
  const Source& source_of(const Table& table) const;
  bool is_reserved(const std::string& word) const;

  /// Each macro's name, in lower case, and its body. To list them is slow, so it waits until asked.
  using Macros = std::vector<std::pair<std::string, std::string>>;
  const Macros& macros(Connection& connection);

  static std::string name_for(std::string_view schema, std::string_view name);

 private:
  struct Entry {
    Table table;
    Source source;
  };

  void read_tables(Connection& connection);
  void read_columns(Connection& connection);
  void read_constraints(Connection& connection);
  void read_indexes(Connection& connection);
  std::string from_sql(std::string_view spelling) const;
  Entry& owner_of(const std::vector<Value>& row);

  std::string stamp_;
  std::string fingerprint_;
  std::string database_;
  std::set<std::string> reserved_;
  std::optional<Macros> macros_;
  std::vector<std::string> names_;
  std::map<std::string, Entry> entries_;  ///< By name, in lower case.
};

}  // namespace rowtalk::duckdb

#pragma once

#include <deque>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "connection.hpp"
#include "engines/catalog.hpp"

namespace rowtalk::postgres {

/// A table, view or foreign table outside PostgreSQL's own schemas.
struct Relation {
  Oid oid = 0;
  std::string schema;
  std::string name;
  char kind = 'r';  ///< As in pg_class.relkind.
  bool is_partition = false;
  bool is_visible = false;   ///< SQL finds it without its schema.
  std::vector<Oid> parents;  ///< What it is a partition of, or inherits from.
  Table table;
};

/// The schema at one moment, as the account sees it.
///
/// A table goes by its own name if the search path finds it, and otherwise by `schema.name`.
/// Partitions, extensions' tables and those that the account cannot use are found but not listed.
class Schema : public Catalog {
 public:
  explicit Schema(Connection& connection);

  const std::vector<std::string>& names() override { return names_; }

  /// Also by its spelling in SQL, and in any case if that leaves no doubt.
  const Table* find(std::string_view name) override;

  std::vector<Definition> list_definitions() override { return definitions_; }

  /// Null if there is none.
  const Relation* relation(std::string_view name) const;
  const Relation* relation(Oid oid) const;
  const Relation* relation(std::string_view schema, std::string_view name) const;

  const std::deque<Relation>& relations() const { return relations_; }

  /// `name` in quotes if PostgreSQL needs them.
  std::string spell(const std::string& name) const;
  std::string spell(const Relation& relation) const;

  /// What `fingerprint_query` gave when this was loaded.
  const std::string& fingerprint() const { return fingerprint_; }

 private:
  void add_relations(const Result& rows);
  void add_columns(const Result& rows);
  void add_constraints(const Result& rows);
  void add_indexes(const Result& rows);
  void add_definitions(const Result& rows);
  void add_names(Relation& relation);
  Table* table_of(Oid oid);

  std::string fingerprint_;
  std::set<std::string, std::less<>> keywords_;
  std::deque<Relation> relations_;
  std::vector<std::string> names_;
  std::vector<Definition> definitions_;
  std::unordered_map<Oid, Relation*> by_oid_;
  std::unordered_map<std::string, const Relation*> by_name_;
  std::unordered_map<std::string, const Relation*> by_folded_name_;  ///< Null if there are several.
};

/// Gives a text that changes with any definition, in time that grows with their number.
Query fingerprint_query();

}  // namespace rowtalk::postgres

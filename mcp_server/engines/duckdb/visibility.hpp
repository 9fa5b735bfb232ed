#pragma once

#include <set>

#include "engines/granted_catalog.hpp"
#include "schema.hpp"

namespace rowtalk::duckdb {

/// The schema as a role that may not read everything sees it. Hidden values are followed into
/// generated columns and foreign keys, and a view that reads any is withheld.
class Visibility final : public GrantedCatalog {
 public:
  /// Throws `denied` if a hidden column is gone, since it may only have been renamed.
  Visibility(Connection& connection, Schema& schema, const Grants& grants);

 private:
  std::vector<std::string> hidden_in(const Table& table) const override;
  std::string why_withheld(const Table& table) const override;

  bool is_hidden(const std::string& table, std::string_view column) const;
  bool is_derived(const Table& table, const Column& column) const;
  bool shows_hidden(const Table& view, Schema& schema, Connection& connection) const;

  std::map<std::string, std::vector<std::string>> hidden_;
  std::set<std::string> withheld_;
};

}  // namespace rowtalk::duckdb

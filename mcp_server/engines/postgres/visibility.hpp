#pragma once

#include "engines/granted_catalog.hpp"
#include "secrets.hpp"

namespace rowtalk::postgres {

/// The schema as a role that may not read everything sees it: what it is granted, less its Secrets.
class Visibility final : public GrantedCatalog {
 public:
  /// Throws as Secrets does.
  Visibility(Connection& connection, Schema& schema, const Grants& grants)
      : GrantedCatalog(schema, grants, Lexis::postgres),
        schema_(schema),
        secrets_(connection, schema, grants) {}

 private:
  std::vector<std::string> hidden_in(const Table& table) const override {
    return secrets_.hidden_in(oid_of(table));
  }

  std::string why_withheld(const Table& table) const override {
    return secrets_.is_withheld(oid_of(table)) ? kCouldShowHidden : "";
  }

  Oid oid_of(const Table& table) const { return schema_.relation(table.name)->oid; }

  const Schema& schema_;
  Secrets secrets_;
};

}  // namespace rowtalk::postgres

#pragma once

#include <string>

#include "engines/granted_catalog.hpp"
#include "secrets.hpp"

namespace rowtalk::sqlite {

/// The schema as a role that may not read everything sees it: what it is granted, less its Secrets.
class Visibility final : public GrantedCatalog {
 public:
  /// Throws as Secrets does.
  Visibility(Schema& schema, const Grants& grants)
      : GrantedCatalog(schema, grants, Lexis::sqlite), schema_(schema), secrets_(schema, grants) {}

  const Secrets& secrets() const { return secrets_; }

  /// Whether the message of a failed write is sure to hold no hidden name or value.
  bool may_show(const SqliteError& error) const;

 private:
  std::vector<std::string> hidden_in(const Table& table) const override;
  std::string why_withheld(const Table& table) const override;
  bool is_internal(const Table& table) const override;
  bool names_hidden_column(const std::string& message) const;

  Schema& schema_;
  Secrets secrets_;
};

}  // namespace rowtalk::sqlite

#pragma once

#include <map>
#include <optional>

#include "engines/catalog.hpp"
#include "engines/grants.hpp"
#include "engines/tokens.hpp"

namespace rowtalk {

/// A catalog as a role that may not read everything sees it: the tables that it is granted, without
/// their hidden columns or anything that names one. Each engine's Visibility adds what only its
/// dialect can tell, which is where else the schema takes the hidden values.
class GrantedCatalog : public Catalog {
 public:
  const std::vector<std::string>& names() override;
  const Table* find(std::string_view name) override;
  void deny_if_withheld(std::string_view name) override;

 protected:
  static constexpr const char* kCouldShowHidden = "it could show hidden columns";

  /// `whole` and `grants` must outlive it.
  GrantedCatalog(Catalog& whole, const Grants& grants, Lexis lexis)
      : whole_(whole), grants_(grants), lexis_(lexis) {}

  const Grants& grants() const { return grants_; }

  /// The columns that the role hides, and those that are drawn from a hidden one.
  virtual std::vector<std::string> hidden_in(const Table& table) const = 0;

  /// A clause that says why `table` may not be read even without those; "" if it may.
  virtual std::string why_withheld(const Table& table) const = 0;

  /// Whether the database keeps `table` for itself, so that no grant reaches it.
  virtual bool is_internal(const Table& /*table*/) const { return false; }

 private:
  std::optional<Table> as_seen(const Table& whole) const;

  Catalog& whole_;
  const Grants& grants_;
  Lexis lexis_;
  std::map<std::string, std::optional<Table>> tables_;
  std::optional<std::vector<std::string>> names_;
};

/// The table that Engine::sample is asked about. Throws unless it is a real one, and `seen` lets it
/// and all of `columns` be read.
const Table& table_to_sample(Catalog& seen, const std::string& name,
                             const std::vector<std::string>& columns);

/// The table in `whole` of which the role hides `columns`. Throws `denied` if any of them is gone.
const Table& table_with_hidden(Catalog& whole, const std::string& name,
                               const std::vector<std::string>& columns, const Grants& grants);

}  // namespace rowtalk

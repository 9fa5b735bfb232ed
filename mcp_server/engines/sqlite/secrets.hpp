#pragma once

#include <map>
#include <string>

#include "engines/grants.hpp"
#include "flows.hpp"

namespace rowtalk::sqlite {

/// Where the values of a role's hidden columns can be, as far as the schema shows: the fixed point
/// of its flows. It errs towards hiding. Only definitions that name an affected table are followed,
/// and none is looked at if the role hides nothing.
class Secrets {
 public:
  /// Why a table or view cannot be read at all.
  struct Cause {
    const SchemaObject* object = nullptr;  ///< A trigger, or the view or virtual table itself.
    std::string source;                    ///< The table that it draws on.
  };

  /// Throws `denied` if a hidden column is gone, since it may only have been renamed.
  Secrets(Schema& schema, const Grants& grants);

  /// By table, in lower case. A hidden rowid is there under each of its names.
  const std::map<std::string, Names>& hidden() const { return hidden_; }
  bool is_hidden(const std::string& table, const std::string& column) const;
  bool any_hidden(const std::string& table, const std::vector<std::string>& columns) const;

  /// Whether `sql` has the name of a hidden column of `table` in it.
  bool mentions_hidden(const std::string& table, std::string_view sql) const;

  /// Null if `table` can be read once its hidden columns are left out.
  const Cause* withheld(const std::string& table) const;

  /// Tables with an index that would rank their rows by a hidden value, and the views over them.
  const Names& ranked() const { return ranked_; }

 private:
  void follow(const SchemaObject& object);
  std::optional<std::string> secret_source(const Reads& reads);
  void apply(const Flow& flow, const Cause& cause);
  void follow_ranking(const SchemaObject& view);
  bool has_index_on_hidden(const std::string& table);
  void hide(const std::string& table, const std::string& column);
  void withhold(const std::string& table, const Cause& cause);

  Schema& schema_;
  const Grants& grants_;
  Names configured_;  ///< The tables that the role's `hide` names.
  std::map<std::string, Names> hidden_;
  std::map<std::string, Cause> withheld_;
  Names ranked_;
  Names changed_;  ///< Tables whose readers are to be followed again.
};

}  // namespace rowtalk::sqlite

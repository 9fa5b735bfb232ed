#pragma once

#include <map>
#include <set>

#include "engines/grants.hpp"
#include "engines/tokens.hpp"
#include "schema.hpp"

namespace rowtalk::postgres {

/// Where the values of a role's hidden columns can be, as far as the schema shows: in generated
/// columns, foreign keys, partitions, parents and children, what triggers and rules write, and
/// views. It errs towards hiding.
class Secrets {
 public:
  /// Asks the server nothing if the role hides nothing. Throws `denied` if a hidden column is gone.
  Secrets(Connection& connection, Schema& schema, const Grants& grants);

  /// With those that are drawn from the role's own.
  std::vector<std::string> hidden_in(Oid table) const;
  bool is_withheld(Oid table) const { return withheld_.contains(table); }

 private:
  struct View {
    std::multimap<Oid, std::string> columns;  ///< That it reads; "" for a table as such.
    bool reads_whole_rows = false;
    bool is_opaque = false;
  };

  struct Trigger {
    const Relation* table;
    bool is_compiled = false;   ///< Its function is in C, and has no code to read.
    std::vector<Token> tokens;  ///< Of its definition, and of all the functions that it calls.
  };

  void load(Connection& connection);
  void add_tokens(std::vector<Token>& tokens, std::string_view code, std::set<std::string>& called);
  void follow(const Relation& relation);
  void follow(const Trigger& trigger);
  void withhold_likely_targets(const Trigger& trigger);
  bool draws_on_secret(const Trigger& trigger) const;
  bool shows_secret(const View& view) const;
  void hide(const Relation& relation, const std::string& column);
  void withhold(const Relation& relation);
  bool has_secret(Oid table) const { return hidden_.contains(table) || withheld_.contains(table); }
  bool is_hidden(Oid table, const std::string& column) const;

  Schema& schema_;
  const Grants& grants_;
  std::multimap<std::string, const Relation*> by_name_;  ///< In lower case, without the schema.
  std::multimap<std::string, std::string> functions_;    ///< Their code, by name in lower case.
  std::deque<std::string> texts_;                        ///< What tokens borrow from.
  std::map<Oid, View> views_;
  std::vector<Trigger> triggers_;
  std::map<Oid, std::vector<std::string>> hidden_;
  std::set<Oid> withheld_;
  bool has_changed_ = false;
};

}  // namespace rowtalk::postgres

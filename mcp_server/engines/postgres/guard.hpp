#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "connection.hpp"
#include "script.hpp"

namespace rowtalk::postgres {

/// Follows the views and functions that a statement names, to any depth, and refuses it if it would
/// be refused with their definitions written out.
///
/// Code that a statement does not name is the business of whoever put it in the database: triggers,
/// defaults, policies, casts and operators. Made through Rowtalk, it is checked then.
class Guard {
 public:
  explicit Guard(Connection& connection) : connection_(connection) {}

  /// Raises the kind of each command to that of all that it calls, by the definitions as they are
  /// now. Throws Refusal.
  void vet(std::span<Command> commands);

  /// As `vet`, but it passes a read by the definitions that it remembers, and returns a query that
  /// fails if they have changed. To send that just before the command saves a round trip.
  Query vet_from_memory(Command& command);

  void forget();

 private:
  /// One of the relations or functions that have some name.
  struct Definition {
    Uses uses;
    std::optional<Refusal> refusal;
    bool is_fixed = false;   ///< A relation that must not be written to.
    bool takes_one = false;  ///< A function that can be called as a field.
    int64_t stamp = 0;       ///< Changes with it.
  };
  using Definitions = std::map<std::string, std::vector<Definition>, std::less<>>;

  class Walk;

  void look_up(const Uses& uses);
  static Definition relation_in(const Result& rows, int row);
  static Definition function_in(const Result& rows, int row);

  Connection& connection_;
  Definitions relations_;
  Definitions functions_;
};

}  // namespace rowtalk::postgres

#pragma once

#include <set>
#include <string>

#include "engines/engine.hpp"
#include "parser.hpp"

/// The half of the guard that needs no server: what kinds of statement some SQL has, and what it
/// names. guard.hpp then looks into what is behind those names.
namespace rowtalk::postgres {

/// Names are without their schemas, so each stands for all that are so called.
struct Uses {
  using Names = std::set<std::string>;

  SqlKind kind = SqlKind::read;
  Names relations;
  Names targets;  ///< The relations that it may change.
  Names functions;
  Names fields;  ///< `x.name` is a column, or else the call `name(x)`.

  void raise(SqlKind least) { kind = std::max(kind, least); }
};

/// Something that is allowed to no role. `what()` is a whole message.
class Refusal : public Error {
 public:
  Refusal(const std::string& what_is_refused, const std::string& reason);

  std::string thing;  ///< Such as "COPY".
  std::string why;    ///< Sentences.
};

/// Adds what `node` and all within it use, the bodies of functions and DO blocks included. `depth`
/// counts the bodies that it is in. Throws Refusal or SyntaxError.
void add_uses(Uses& uses, const ParseTree::Node& node, int depth = 0);

/// What a call of the function that `definition` creates would use. Throws as `add_uses` does.
Uses uses_of_function(const std::string& definition);

}  // namespace rowtalk::postgres

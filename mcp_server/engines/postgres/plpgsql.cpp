#include "plpgsql.hpp"

#include <algorithm>
#include <optional>

namespace rowtalk::postgres {
namespace {

bool is_name(const Token& token) {
  return token.kind == Token::Kind::word || token.kind == Token::Kind::quoted_name;
}

std::string name_of(const Token& token) {
  if (token.kind == Token::Kind::word) return token.as_name();
  if (!token.text.starts_with('"'))
    throw Refusal("A name with U& in PL/pgSQL", "Spell it plainly.");
  return token.unquoted();
}

/// The first words of SQL's commands, but for queries and those that PL/pgSQL takes for its own.
/// Nobody calls a variable by one of the first list.
bool is_surely_command(const Token& word) {
  return word.is_any({"alter",    "analyse",   "analyze",    "checkpoint", "commit",
                      "copy",     "create",    "deallocate", "do",         "drop",
                      "explain",  "grant",     "reassign",   "reindex",    "revoke",
                      "rollback", "savepoint", "truncate",   "unlisten",   "vacuum"});
}

bool may_be_command(const Token& word) {
  return is_surely_command(word) ||
         word.is_any({"abort", "call", "cluster", "comment", "discard", "import", "listen", "load",
                      "lock", "notify", "prepare", "refresh", "release", "reset", "security", "set",
                      "start"});
}

class Body {
 public:
  Body(Uses& uses, const std::string& text, int depth)
      : uses_(uses), tokens_(scan(text)), depth_(depth) {}

  void add() {
    for (size_t i = 0; i < tokens_.size(); ++i) {
      const bool starts = at(i - 1).is_any({";", "begin", "else", "loop", "query", "then"});
      if (const auto end = starts && may_be_command(at(i)) ? add_command(i) : std::nullopt) {
        i = *end;
      } else if (is_name(at(i))) {
        add_name(i);
      }
    }
  }

 private:
  const Token& at(size_t i) const { return token_at(tokens_, i); }

  /// Returns where it ends; nothing if its first word turns out to be a variable or a column.
  std::optional<size_t> add_command(size_t first) {
    if (at(first + 1).is_any({":=", "=", ".", "[", "end", "else", "when"})) return std::nullopt;
    size_t end = first;
    bool has_into = false;
    for (; end < tokens_.size() && !at(end).is(";"); ++end) has_into |= at(end).is("into");
    try {
      const ParseTree tree(std::string(at(first).text.begin(), at(end - 1).text.end()));
      for (const ParseTree::Node& statement : tree.statements()) add_uses(uses_, statement, depth_);
      return end;
    } catch (const SyntaxError&) {
      // PL/pgSQL takes an INTO clause out of any command before it runs it.
      if (has_into || is_surely_command(at(first))) throw;
      return std::nullopt;
    }
  }

  void add_name(size_t i) {
    if (at(i).is("execute")) {
      throw Refusal("EXECUTE in PL/pgSQL",
                    "SQL that is made as it runs cannot be checked beforehand.");
    }
    if (at(i).is("explain") && !at(i - 1).is(".")) {
      throw Refusal("EXPLAIN in a loop or a cursor", "It could run a command that is not checked.");
    }
    const std::string name = name_of(at(i));
    uses_.relations.insert(name);
    if (at(i + 1).is("(")) uses_.functions.insert(name);
    if (at(i - 1).is(".")) uses_.fields.insert(name);
    if (!at(i).is_any({"insert", "update", "delete", "merge"})) return;
    uses_.raise(SqlKind::write);
    constexpr size_t kLongestTarget = 8;  // FROM ONLY (database.schema.table
    for (size_t next = i + 1; next <= i + kLongestTarget; ++next) {
      if (at(next).is_any({";", "select", "where", "using"})) break;
      if (is_name(at(next))) uses_.targets.insert(name_of(at(next)));
    }
  }

  Uses& uses_;
  std::vector<Token> tokens_;
  int depth_;
};

}  // namespace

void add_plpgsql_uses(Uses& uses, const std::string& body, int depth) {
  Body(uses, body, depth).add();
}

}  // namespace rowtalk::postgres

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "engines/tokens.hpp"

/// PostgreSQL's own parser and lexer, from libpg_query, which is loaded on first use.
namespace rowtalk::postgres {

/// The major version of PostgreSQL whose grammar this is.
int grammar_version();

class SyntaxError : public Error {
 public:
  explicit SyntaxError(const std::string& message) : Error(ErrorKind::invalid, message) {}
};

/// The JSON that libpg_query makes of some SQL, laid flat in the order of its text, so that no
/// depth of nesting needs recursion.
class ParseTree {
 public:
  /// A value in the tree, or the absence of one. Lasts as long as the tree.
  class Node {
   public:
    Node(const ParseTree& tree, size_t place) : tree_(&tree), place_(place) {}

    explicit operator bool() const { return place_ < tree_->entries_.size(); }
    std::string_view key() const;   ///< Empty for an element of an array.
    std::string_view text() const;  ///< Of a string, number or boolean.
    size_t number() const;

    Node operator[](std::string_view key) const;
    std::vector<Node> children() const;

    /// It and all within it have the places from `place` up to `end`.
    size_t place() const { return place_; }
    size_t end() const { return tree_->entries_[place_].end; }
    Node at(size_t place) const { return {*tree_, place}; }

   private:
    const ParseTree* tree_;
    size_t place_;
  };

  /// Throws SyntaxError, or `invalid` for SQL that is too long or has a NUL.
  explicit ParseTree(const std::string& sql);

  /// Each has `stmt`, and `stmt_location` and `stmt_len` unless they are 0.
  std::vector<Node> statements() const { return Node(*this, 0)["stmts"].children(); }

 private:
  class Builder;

  /// Its key and then its text are in `texts_`.
  struct Entry {
    uint32_t start;
    uint32_t key_size;
    uint32_t text_size;
    uint32_t end;
  };

  std::vector<Entry> entries_;
  std::string texts_;
};

/// The tokens of `sql`, which they borrow from, without its comments. Throws SyntaxError.
std::vector<Token> scan(const std::string& sql);

}  // namespace rowtalk::postgres

#pragma once

#include <string>
#include <vector>

#include "engines/engine.hpp"
#include "policy/config.hpp"
#include "question.hpp"

namespace rowtalk {

/// The operator's terms, notes, rules and examples, as far as one role may see them. An entry is
/// left out whole if it names a table that the role cannot read or a column hidden from it. The
/// catalog's functions and policies are entries too, which are shown only to a search for them.
class Glossary {
 public:
  struct Entry {
    enum class Kind { rule, term, example, definition };

    Kind kind;
    std::string key;                  ///< The search key of what a question is compared with.
    std::string line;                 ///< As shown.
    std::vector<std::string> tables;  ///< Those that it names.
    std::string category_key;  ///< For a definition, the search key of "Function" or the like.
    std::string comment_key;   ///< For a definition, the search key of its comment.

    /// Whether `question` is about this.
    bool answers(const Question& question) const;
  };

  using Note = GlossaryConfig::Note;

  /// Of the schema as it is now: make a new one when that changes.
  Glossary(const GlossaryConfig& config, Engine& engine, const Grants& grants);

  const std::vector<Entry>& entries() const { return entries_; }
  const std::vector<Note>& notes() const { return notes_; }

 private:
  std::vector<Entry> entries_;
  std::vector<Note> notes_;
};

}  // namespace rowtalk

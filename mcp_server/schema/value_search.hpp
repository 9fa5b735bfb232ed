#pragma once

#include <map>
#include <string>
#include <vector>

#include "index.hpp"
#include "question.hpp"

namespace rowtalk {

/// A stored text that a question matches.
struct ValueMatch {
  size_t table;
  std::string column;
  std::string value;
  Question::Terms terms;
  double share;  ///< From 0 to 1: how much of the value the question holds.

  double strength() const { return share * static_cast<double>(terms.count()); }
};

/// Finds the stored texts that a question speaks of. To be shown, a text must be matched well: by
/// half of its words, or by the whole search. So "com" in a question brings out no one's email.
class ValueSearch {
 public:
  static constexpr size_t kMostInColumn = 5;

  /// `naming` are the terms that name tables or columns, and so are poor evidence of a value.
  ValueSearch(const Question& question, Question::Terms naming);

  /// Looks in a table's profile.
  void search(size_t table, const Profile& profile);

  /// Looks in the table itself, in the columns where its profile found text, until `deadline`.
  void scan(Engine& engine, size_t table, const IndexedTable& entry, const Deadline& deadline);

  /// Whether any term could be part of a value.
  bool seeks_values() const { return telling_.any(); }

  /// Whether every term that could be part of a value has been found, as a name or in a value.
  bool explains_question() const;

  /// The best few of each column, the strongest first.
  std::vector<ValueMatch> matches() const;

 private:
  void consider(std::vector<ValueMatch>& best, size_t table, const std::string& column,
                std::string_view key, std::string_view value) const;

  const Question& question_;
  Question::Terms telling_;  ///< Those that are neither general nor names.
  Question::Terms general_;
  std::map<std::pair<size_t, std::string>, std::vector<ValueMatch>> by_column_;
};

}  // namespace rowtalk

#pragma once

#include <string>
#include <vector>

#include "index.hpp"
#include "joins.hpp"
#include "question.hpp"
#include "value_search.hpp"

namespace rowtalk {

/// How strongly each term of a question points at each table.
class Evidence {
 public:
  Evidence(const Question& question, size_t tables)
      : terms_(question.terms().size()), weights_(terms_ * tables) {}

  float at(size_t table, size_t term) const { return weights_[table * terms_ + term]; }

  /// Only the best reason for each pair counts, so that a wide table does not win by its width.
  void raise(size_t table, size_t term, double weight);
  void raise_all(size_t table, const Question::Terms& terms, double weight);
  void add(const std::vector<ValueMatch>& matches);

  Question::Terms naming;  ///< The terms that are a word of some name.

 private:
  size_t terms_;
  std::vector<float> weights_;
};

/// Tables, as places in the index. None is in two lists, and each list has its best first.
struct Ranking {
  std::vector<size_t> needed;   ///< What the question speaks of, and what joins those.
  std::vector<size_t> related;  ///< What it may mean in other words: mostly their neighbours.
  std::vector<size_t> rest;
};

/// Ranks the tables of one schema. Make a new one when the index has a new list.
class Ranker {
 public:
  explicit Ranker(const SchemaIndex& index);

  const JoinGraph& joins() const { return joins_; }

  /// The evidence in the names of tables and columns.
  Evidence match_names(const Question& question) const;

  /// `pinned` are needed whatever the evidence.
  Ranking rank(const Question& question, const Evidence& evidence,
               const std::vector<size_t>& pinned) const;

 private:
  /// One spelling, however many tables use it.
  struct Name {
    std::vector<size_t> stems;  ///< Places in `stems_`.
    size_t whole;               ///< The same, for all of it as one word.
    std::vector<size_t> tables_called;
    std::vector<size_t> tables_having;
  };

  size_t table_count_;
  std::vector<std::string> stems_;
  std::vector<Name> names_;
  JoinGraph joins_;
};

}  // namespace rowtalk

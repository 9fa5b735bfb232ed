#include "search.hpp"

#include "match_selection.hpp"
#include "number_matches.hpp"
#include "words.hpp"

namespace rowtalk {
namespace {

/// Tables too large to index are read until the search has taken this long.
constexpr Seconds kTimeToScan{0.15};
constexpr double kWorthOfNote = 1;

class Search {
 public:
  Search(std::string_view text, SchemaIndex& index, const Ranker& ranker, const Glossary& glossary)
      : request_(text),
        question_(text),
        index_(index),
        ranker_(ranker),
        by_name_(ranker.match_names(question_)) {
    for (const Glossary::Note& note : glossary.notes()) {
      const Question::Terms terms = question_.overlap(search_key(note.text)).terms;
      if (const auto table = index.place_of(note.table))
        by_name_.raise_all(*table, terms, kWorthOfNote);
    }
    for (size_t table = 0; table < index.tables().size(); ++table) {
      const std::string& remarks = index.tables()[table].remarks;
      if (!remarks.empty())
        by_name_.raise_all(table, question_.overlap(remarks).terms, kWorthOfNote);
    }
    for (const Glossary::Entry& entry : glossary.entries()) {
      if (entry.answers(question_)) pin_tables_of(entry);
    }
  }

  Findings run(Engine& engine) {
    if (!index_.is_all_fresh()) {
      // Stale profiles are good enough to say which tables to bring up to date first.
      const Ranking likely = rank_tables(in_profiles(true));
      for (const size_t table : likely.needed) index_.fresh_profile(table);
      index_.catch_up();
    }
    const Deadline deadline(kTimeToScan);
    ValueSearch values = in_profiles(false);
    Ranking ranking = rank_tables(values);
    bool scanned = false;
    for (const auto* tables : {&ranking.needed, &ranking.related, &ranking.rest}) {
      for (const size_t table : *tables) {
        const IndexedTable& entry = index_.tables()[table];
        if (entry.profile.has_all_values || deadline.passed()) continue;
        const bool is_needed = tables == &ranking.needed;
        if (is_needed ? !values.seeks_values() : values.explains_question()) continue;
        values.scan(engine, table, entry, deadline);
        scanned = true;
      }
    }
    if (scanned) ranking = rank_tables(values);
    std::vector<Match> matches = find_number_matches(request_, ranking.needed, engine, index_);
    std::ranges::move(
        select_matches(request_, values.matches(), matches, index_, compute_join_distances()),
        std::back_inserter(matches));
    return {std::move(ranking), std::move(matches)};
  }

 private:
  void pin_tables_of(const Glossary::Entry& entry) {
    for (const std::string& name : entry.tables) {
      if (const auto table = index_.place_of(name)) pinned_.push_back(*table);
    }
    if (!entry.tables.empty() || entry.kind != Glossary::Entry::Kind::term) return;
    const Question meaning(entry.line);  // It may name columns, or speak of tables in other words.
    const Ranking ranking = ranker_.rank(meaning, ranker_.match_names(meaning), {});
    if (!ranking.needed.empty()) pinned_.push_back(ranking.needed[0]);
  }

  ValueSearch in_profiles(bool even_stale) const {
    ValueSearch values(question_, by_name_.naming);
    for (size_t table = 0; table < index_.tables().size(); ++table) {
      if (even_stale || index_.is_fresh(table))
        values.search(table, index_.tables()[table].profile);
    }
    return values;
  }

  /// For each table, the number of joins to the nearest table that the request names, by its own
  /// name or a column's. All are 0 if the request names none.
  std::vector<size_t> compute_join_distances() const {
    std::vector<size_t> distances(index_.tables().size(), kUnreachable);
    std::vector<size_t> queue = pinned_;
    for (size_t table = 0; table < distances.size(); ++table) {
      for (size_t term = 0; term < question_.terms().size(); ++term) {
        if (!question_.terms()[term].is_general && by_name_.at(table, term) >= kWorthOfNote)
          queue.push_back(table);
      }
    }
    if (queue.empty()) std::ranges::fill(distances, 0);
    for (const size_t table : queue) distances[table] = 0;
    for (size_t i = 0; i < queue.size(); ++i) {
      for (const size_t neighbour : ranker_.joins().neighbours(queue[i])) {
        if (distances[neighbour] != kUnreachable) continue;
        distances[neighbour] = distances[queue[i]] + 1;
        queue.push_back(neighbour);
      }
    }
    return distances;
  }

  Ranking rank_tables(const ValueSearch& values) const {
    Evidence evidence = by_name_;
    evidence.add(values.matches());
    return ranker_.rank(question_, evidence, pinned_);
  }

  RequestText request_;
  Question question_;
  SchemaIndex& index_;
  const Ranker& ranker_;
  Evidence by_name_;
  std::vector<size_t> pinned_;
};

}  // namespace

Findings search_schema(std::string_view text, Engine& engine, SchemaIndex& index,
                       const Ranker& ranker, const Glossary& glossary) {
  return Search(text, index, ranker, glossary).run(engine);
}

}  // namespace rowtalk

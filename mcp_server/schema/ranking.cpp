#include "ranking.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "words.hpp"

namespace rowtalk {
namespace {

// What a perfect match is worth, by where it is found.
constexpr double kTableName = 3;
constexpr double kStoredValue = 2;
constexpr double kColumnName = 1.2;

constexpr double kWorthOfGeneralTerm = 0.35;
constexpr double kWorthOfNeighbour = 0.5;
constexpr double kNeededShareOfBest = 0.55;
constexpr double kRelatedShareOfBest = 0.12;
constexpr size_t kMostByScore = 8;
constexpr size_t kMostRelated = 24;

/// From 0 to 1. Names shorten words ("cust"), and run them together ("orderline").
double likeness(const Question::Term& term, std::string_view stem) {
  const std::string_view wanted = term.stem;
  if (wanted == stem) return 1;
  if (is_unsegmented(stem)) return is_approximate_match(wanted, stem) ? 0.7 : 0;
  if (term.is_general || std::min(wanted.size(), stem.size()) < 3) return 0;
  if (is_typo(wanted, stem)) return 0.7;
  if (wanted.size() >= 4 && (stem.starts_with(wanted) || stem.ends_with(wanted))) return 0.55;
  if (wanted[0] != stem[0] || has_digit(stem)) return 0;
  const auto shared = std::ranges::mismatch(wanted, stem).in2 - stem.begin();
  return shared == std::ssize(stem) || shared >= 5 ? 0.4 : 0;
}

/// The scores of all tables for one question.
class Scores {
 public:
  Scores(const Question& question, const Evidence& evidence, const JoinGraph& joins, size_t tables)
      : own(tables), in_context(tables) {
    for (size_t term = 0; term < question.terms().size(); ++term) {
      // A word says less the more tables have it. Weak matches count for little of that.
      double spread = 0;
      double best = 0;
      for (size_t table = 0; table < tables; ++table) {
        spread += evidence.at(table, term);
        best = std::max<double>(best, evidence.at(table, term));
      }
      if (best == 0) continue;
      const double worth = std::log(1 + static_cast<double>(tables) * best / spread) *
                           (question.terms()[term].is_general ? kWorthOfGeneralTerm : 1);
      for (size_t table = 0; table < tables; ++table) {
        const double here = evidence.at(table, term);
        double nearby = 0;
        for (const size_t other : joins.neighbours(table)) {
          nearby = std::max<double>(nearby, evidence.at(other, term));
        }
        own[table] += worth * here;
        in_context[table] += worth * (here + kWorthOfNeighbour * std::max(nearby - here, 0.0));
      }
    }
    // Neighbours may tip the balance, but a table that joins everything is not about everything.
    for (size_t table = 0; table < tables; ++table) {
      in_context[table] = std::min(in_context[table], 2.5 * own[table]);
    }
  }

  std::vector<double> own;
  std::vector<double> in_context;  ///< With credit for the terms that its neighbours have.
};

std::vector<size_t> best_first(const std::vector<double>& scores) {
  std::vector<size_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t table) { return scores[table]; });
  return order;
}

/// The tables with the best scores, then one for each term that those account for poorly.
std::vector<size_t> subjects_of(const Question& question, const Evidence& evidence,
                                const std::vector<double>& scores) {
  const std::vector<size_t> order = best_first(scores);
  std::vector<size_t> subjects;
  for (const size_t table : order) {
    const bool is_strong = scores[table] > kNeededShareOfBest * scores[order[0]];
    if (!is_strong || subjects.size() == kMostByScore) break;
    subjects.push_back(table);
  }
  for (size_t term = 0; term < question.terms().size() && !order.empty(); ++term) {
    if (question.terms()[term].is_general) continue;
    const auto weight = [&](size_t table) { return evidence.at(table, term); };
    const double best = weight(std::ranges::max(order, {}, weight));
    const auto accounts = [&](size_t table) { return weight(table) >= 0.8 * best; };
    if (best < 0.5 * kColumnName || std::ranges::any_of(subjects, accounts)) continue;
    subjects.push_back(*std::ranges::find_if(order, accounts));
  }
  return subjects;
}

}  // namespace

void Evidence::raise(size_t table, size_t term, double weight) {
  float& known = weights_[table * terms_ + term];
  known = std::max(known, static_cast<float>(weight));
}

void Evidence::raise_all(size_t table, const Question::Terms& terms, double weight) {
  for (size_t term = 0; term < terms_; ++term) {
    if (terms[term]) raise(table, term, weight);
  }
}

void Evidence::add(const std::vector<ValueMatch>& matches) {
  for (const ValueMatch& match : matches) {
    raise_all(match.table, match.terms, kStoredValue * match.share);
  }
}

Ranker::Ranker(const SchemaIndex& index) : table_count_(index.tables().size()), joins_(index) {
  std::unordered_map<std::string, size_t> stem_places;
  const auto place_of = [&](const std::string& stem) {
    const auto [known, is_new] = stem_places.try_emplace(stem, stems_.size());
    if (is_new) stems_.push_back(stem);
    return known->second;
  };
  std::unordered_map<std::string_view, size_t> name_places;
  const auto name_for = [&](const std::string& spelling) -> Name& {
    const auto [known, is_new] = name_places.try_emplace(spelling, names_.size());
    if (!is_new) return names_[known->second];
    Name& name = names_.emplace_back();
    for (const std::string& stem : name_stems(spelling)) name.stems.push_back(place_of(stem));
    std::string whole;
    for (const std::string_view word : split_words(spelling)) whole += word;
    name.whole = place_of(stem_of(whole));
    return name;
  };
  for (size_t table = 0; const IndexedTable& entry : index.tables()) {
    name_for(entry.name).tables_called.push_back(table);
    for (const std::string& column : entry.columns) name_for(column).tables_having.push_back(table);
    ++table;
  }
}

Evidence Ranker::match_names(const Question& question) const {
  const std::vector<Question::Term>& terms = question.terms();
  Evidence evidence(question, table_count_);
  std::vector<std::vector<std::pair<size_t, double>>> terms_like(stems_.size());
  for (size_t stem = 0; stem < stems_.size(); ++stem) {
    for (size_t term = 0; term < terms.size(); ++term) {
      const double like = likeness(terms[term], stems_[stem]);
      if (like > 0) terms_like[stem].emplace_back(term, like);
      if (like == 1) evidence.naming.set(term);
    }
  }
  for (const Name& name : names_) {
    const auto credit = [&](size_t term, double quality) {
      for (const size_t table : name.tables_called)
        evidence.raise(table, term, kTableName * quality);
      for (const size_t table : name.tables_having)
        evidence.raise(table, term, kColumnName * quality);
    };
    const auto matched =
        std::ranges::count_if(name.stems, [&](size_t stem) { return !terms_like[stem].empty(); });
    // "orders" is all of `orders`, and only a part of `order_audit_log`.
    const double share = static_cast<double>(matched) / static_cast<double>(name.stems.size());
    for (const size_t stem : name.stems) {
      for (const auto& [term, like] : terms_like[stem]) credit(term, like * (0.25 + 0.75 * share));
    }
    for (const auto& [term, like] : terms_like[name.whole]) {
      if (like >= 0.7) credit(term, like);
    }
  }
  return evidence;
}

Ranking Ranker::rank(const Question& question, const Evidence& evidence,
                     const std::vector<size_t>& pinned) const {
  const Scores scores(question, evidence, joins_, table_count_);
  std::vector<size_t> subjects = pinned;
  std::ranges::copy(subjects_of(question, evidence, scores.in_context),
                    std::back_inserter(subjects));

  Ranking ranking;
  std::vector<bool> placed(table_count_);
  const auto place = [&](std::vector<size_t>& list, size_t table) {
    if (!placed[table]) list.push_back(table);
    placed[table] = true;
  };
  const std::vector<std::vector<size_t>> bridges = joins_.bridges(subjects);
  for (size_t i = 0; i < subjects.size(); ++i) {
    place(ranking.needed, subjects[i]);
    for (const size_t table : bridges[i]) place(ranking.needed, table);
  }

  // Relevance flows two steps out from the subjects, and thins where a table has many neighbours.
  std::vector<double> relevance(table_count_);
  std::vector<double> flow(table_count_);
  double best = 0;
  for (const size_t table : subjects) best = std::max(best, scores.in_context[table]);
  for (const size_t table : subjects) flow[table] = scores.in_context[table];
  for (int step = 0; step < 2; ++step) {
    std::vector<double> next(table_count_);
    for (size_t table = 0; table < table_count_; ++table) {
      const std::vector<size_t>& neighbours = joins_.neighbours(table);
      for (const size_t other : neighbours) {
        next[other] += 0.7 * flow[table] / std::sqrt(static_cast<double>(neighbours.size()));
      }
    }
    flow = std::move(next);
    std::ranges::transform(relevance, flow, relevance.begin(), std::plus());
  }
  for (size_t table = 0; table < table_count_; ++table) {
    // A word or two in common with the question does not make a stranger related.
    relevance[table] += scores.in_context[table] * (relevance[table] > 0 ? 1 : 0.3);
  }
  for (const size_t table : best_first(relevance)) {
    const bool is_related =
        relevance[table] > kRelatedShareOfBest * best && ranking.related.size() < kMostRelated;
    place(is_related ? ranking.related : ranking.rest, table);
  }
  return ranking;
}

}  // namespace rowtalk

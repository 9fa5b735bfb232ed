#include "joins.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <unordered_map>

#include "base/text.hpp"
#include "words.hpp"

namespace rowtalk {
namespace {

using Stems = std::vector<std::string>;

/// A column name that more tables share is a convention, as `created_by` is, and no link.
constexpr size_t kMostSharing = 6;
constexpr size_t kMostBetween = 3;
constexpr size_t kMostWays = 2;

std::string glued(std::span<const std::string> stems) {
  std::string text;
  for (const std::string& stem : stems) text += stem;
  return text;
}

/// What a column's name says it identifies: `billing`, `customer` for `billing_customer_id`, and
/// `author` for `authorid`. Empty if it does not end as an identifier does.
Stems subject_of(Stems stems) {
  static const Stems kEndings = name_stems("id code fk key no nr num number ref uuid");
  if (stems.empty()) return {};
  const std::string last = stems.back();
  stems.pop_back();
  if (has_name(kEndings, last)) return stems;
  if (!last.ends_with("id")) return {};
  stems.push_back(stem_of(last.substr(0, last.size() - 2)));
  return stems;
}

/// Guesses what columns refer to, from names alone.
class Guesser {
 public:
  explicit Guesser(const std::vector<IndexedTable>& tables) : tables_(tables) {
    for (size_t table = 0; table < tables.size(); ++table) {
      const Stems& stems = stems_.emplace_back(name_stems(tables[table].name));
      by_name_.emplace(glued(stems), table);
    }
  }

  /// The table that is called what a column of `table` identifies, as `customers` is for
  /// `customer_id`. A prefix or suffix that both tables have, as in `shop_orders`, is allowed for.
  std::optional<size_t> table_called(std::span<const std::string> subject, size_t table) const {
    const std::span<const std::string> own = stems_[table];
    for (; !subject.empty(); subject = subject.subspan(1)) {
      const std::string name = glued(subject);
      Stems candidates = {name};
      if (own.size() > 1) candidates = {own.front() + name, name + own.back(), name};
      for (const std::string& candidate : candidates) {
        const auto found = by_name_.find(candidate);
        if (found != by_name_.end() && found->second != table) return found->second;
      }
    }
    return std::nullopt;
  }

  /// The one of `holders`, which all have `column`, whose rows it identifies: the table whose key
  /// it is, or else whose name it shortens, as `cust_no` and `cid` do `customers`.
  std::optional<size_t> owner_of(const std::string& column, const Stems& subject,
                                 const std::vector<size_t>& holders) const {
    const std::string start = glued(subject);
    std::map<size_t, std::vector<size_t>> by_rank;
    for (const size_t table : holders) {
      const bool is_key = equal_ignoring_ascii_case(tables_[table].key, column);
      const bool is_named = !start.empty() && glued(stems_[table]).starts_with(start);
      if (!is_key && !is_named) continue;
      by_rank[(is_key ? 0 : 200) + (is_named ? 0 : 100) + stems_[table].size()].push_back(table);
    }
    if (by_rank.empty() || by_rank.begin()->second.size() > 1) return std::nullopt;
    return by_rank.begin()->second[0];
  }

  /// The column of `parent` that `column` would refer to; "" if there is none.
  std::string target_in(size_t parent, const std::string& column, const std::string& ending) const {
    const IndexedTable& table = tables_[parent];
    for (const std::string& wanted : {column, ending}) {
      for (const std::string& name : table.columns) {
        if (equal_ignoring_ascii_case(name, wanted)) return name;
      }
    }
    return ending.ends_with("id") ? table.key : "";
  }

 private:
  const std::vector<IndexedTable>& tables_;
  std::vector<Stems> stems_;
  std::unordered_map<std::string, size_t> by_name_;
};

}  // namespace

JoinGraph::JoinGraph(const SchemaIndex& index) : neighbours_(index.tables().size()) {
  const std::vector<IndexedTable>& tables = index.tables();
  struct Uses {
    std::vector<size_t> tables;
    std::vector<const std::string*> spellings;
  };
  std::unordered_map<std::string, Uses> by_column;
  for (size_t table = 0; table < tables.size(); ++table) {
    for (const std::string& parent : tables[table].parents) {
      if (const auto place = index.place_of(parent)) link(table, *place);
    }
    for (const std::string& column : tables[table].columns) {
      if (has_name(tables[table].referring, column)) continue;
      Uses& uses = by_column[ascii_lower(column)];
      uses.tables.push_back(table);
      uses.spellings.push_back(&column);
    }
  }

  const Guesser guesser(tables);
  for (const auto& [name, uses] : by_column) {
    const Stems stems = name_stems(*uses.spellings[0]);
    const Stems subject = subject_of(stems);
    const bool is_rare = uses.tables.size() <= kMostSharing;
    std::optional<size_t> owner;
    if (!subject.empty()) owner = guesser.owner_of(name, subject, uses.tables);
    for (size_t i = 0; i < uses.tables.size(); ++i) {
      const size_t table = uses.tables[i];
      std::optional<size_t> parent = guesser.table_called(subject, table);
      if (!parent) parent = owner;
      if (parent && parent != table) {
        const std::string ending =
            stems.back().ends_with("id") ? "id" : std::string(split_words(name).back());
        std::string target = guesser.target_in(*parent, name, ending);
        if (target.empty()) continue;
        link(table, *parent);
        likely_.push_back({table, *uses.spellings[i], *parent, std::move(target)});
      } else if (!parent && is_rare) {
        // Too doubtful to suggest as a join, but a reason to show the tables together.
        if (const auto named = guesser.table_called(stems, table)) link(table, *named);
        if (stems.size() < 2 && subject.empty()) continue;
        for (size_t j = 0; j < i; ++j) link(table, uses.tables[j]);
      }
    }
  }
  std::ranges::sort(likely_, {},
                    [](const LikelyJoin& join) { return std::tie(join.table, join.column); });
  for (std::vector<size_t>& list : neighbours_) {
    std::ranges::sort(list);
    list.erase(std::ranges::unique(list).begin(), list.end());
  }
}

void JoinGraph::link(size_t a, size_t b) {
  if (a == b) return;
  neighbours_[a].push_back(b);
  neighbours_[b].push_back(a);
}

std::vector<std::vector<size_t>> JoinGraph::bridges(const std::vector<size_t>& tables) const {
  std::vector<std::vector<size_t>> bridges(tables.size());
  std::vector<bool> joined(neighbours_.size());
  for (size_t i = 0; i < tables.size(); ++i) {
    std::unordered_map<size_t, size_t> reached_from = {{tables[i], tables[i]}};
    std::vector<size_t> ring = {tables[i]};
    size_t ways = joined[tables[i]] ? kMostWays : 0;
    for (size_t between = 0; between <= kMostBetween && ways == 0 && i > 0; ++between) {
      std::vector<size_t> next;
      for (const size_t table : ring) {
        const bool arrives =
            std::ranges::any_of(neighbours_[table], [&](size_t n) { return joined[n]; });
        if (arrives && ways++ < kMostWays) {
          for (size_t at = table; at != tables[i]; at = reached_from[at]) bridges[i].push_back(at);
        }
        for (const size_t neighbour : neighbours_[table]) {
          if (reached_from.emplace(neighbour, table).second) next.push_back(neighbour);
        }
      }
      ring = std::move(next);
    }
    joined[tables[i]] = true;
    for (const size_t table : bridges[i]) joined[table] = true;
  }
  return bridges;
}

}  // namespace rowtalk

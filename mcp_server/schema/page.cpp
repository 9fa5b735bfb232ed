#include "page.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <boost/algorithm/string/split.hpp>
#include <fmt/core.h>

#include "base/text.hpp"
#include "render.hpp"
#include "tally.hpp"

namespace rowtalk {
namespace {

using Tables = std::vector<size_t>;
using Lines = std::vector<std::string>;

constexpr size_t kMostExamples = 3;
constexpr size_t kMaxDefinitions = 10;
constexpr size_t kRoomForRelated = 6000;  ///< They are added until the tables take this much.
constexpr size_t kLeastRoomForNames = 60;

/// Those of `lines` that fit in `room`, each whole or not at all.
std::string fitting(const Lines& lines, size_t room) {
  std::string text;
  for (const std::string& line : lines) {
    if (text.size() + line.size() <= room) text += line;
  }
  return text;
}

class Page {
 public:
  Page(const PageSources& sources, const SchemaRequest& request, const Findings& findings)
      : in_(sources), request_(request), findings_(findings), question_(request.search) {
    const Ranking& ranking = findings.ranking;
    for (const Tables* tables : {&ranking.needed, &ranking.related, &ranking.rest}) {
      order_.insert(order_.end(), tables->begin(), tables->end());
    }
    for (const LikelyJoin& join : in_.joins.likely_joins()) joins_[join.table].push_back(&join);
    for (const Glossary::Note& note : in_.glossary.notes()) notes_[note.table].push_back(&note);
  }

  std::string write() {
    const size_t cap = request_.max_bytes;
    const Ranking& ranking = findings_.ranking;
    std::string text = fmt::format("{}, {}\n", in_.engine.dialect(),
                                   count_of(std::ssize(in_.engine.catalog().names()), "table"));
    text += fitting(match_lines(), cap / (request_.is_concise ? 3 : 6));
    if (request_.is_concise && searches()) text += fitting({list_needed_columns()}, cap / 3);
    const auto left = [&](size_t kept) { return cap - std::min(cap, text.size() + kept); };

    // All of it, if it fits with profiles or, when nothing is searched for, without them.
    const std::string whole_glossary = glossary_for(order_);
    for (const bool detailed : {true, false}) {
      if (!detailed && searches()) break;
      std::string tables;
      if (add_tables(tables, order_, detailed, left(whole_glossary.size())).size() ==
          order_.size()) {
        return text.append(tables).append(whole_glossary);
      }
    }
    if (request_.is_concise && !searches()) return text;

    Tables wanted = ranking.needed;
    wanted.insert(wanted.end(), ranking.related.begin(), ranking.related.end());
    const size_t for_names =
        std::max(searches() || !request_.tables.empty() ? 0 : cap / 3, kLeastRoomForNames);
    const size_t room = left(glossary_for(wanted).size() + for_names);
    std::string tables;
    Tables shown = add_tables(tables, ranking.needed, searches(), room);
    if (shown.size() < ranking.needed.size() && searches()) {  // Columns matter more than values.
      tables.clear();
      shown = add_tables(tables, ranking.needed, false, room);
    }
    if (shown.empty() && !ranking.needed.empty() && room > kLeastRoomForNames) {
      // The first table is too wide for the page, and must not crowd out the others.
      constexpr std::string_view kCut = " (cut: page through its columns with query)\n";
      const Tables others(ranking.needed.begin() + 1, ranking.needed.end());
      const size_t share = others.empty() ? room : std::max(room / 2, kLeastRoomForNames);
      tables = abbreviate(block(order_[0], false), share - kCut.size() - 3).append(kCut);
      shown = add_tables(tables, others, false, room);
      shown.insert(shown.begin(), order_[0]);
    }
    const Tables more = add_tables(tables, ranking.related, true, std::min(room, kRoomForRelated));
    shown.insert(shown.end(), more.begin(), more.end());
    const auto is_found = [&](const Glossary::Entry& entry) { return entry.answers(question_); };
    if (ranking.needed.empty() && std::ranges::none_of(in_.glossary.entries(), is_found))
      tables = "Nothing matches the search.\n";
    text += tables + glossary_for(shown);
    if (!request_.is_concise || shown.empty()) text += by_name(shown, left(0));
    return std::string(utf8_prefix(text, cap));
  }

 private:
  bool searches() const { return !request_.search.empty(); }
  const std::string& name_of(size_t table) const { return in_.index.tables()[table].name; }

  /// Returns a line that points a small model to the best tables, away from similar ones.
  std::string list_needed_columns() const {
    Lines entries;
    for (const size_t index : findings_.ranking.needed) {
      const Table* table = in_.engine.catalog().find(name_of(index));
      // A view repeats the columns of its tables, and cannot be written to.
      if (table == nullptr || (table->kind == Table::Kind::view && !entries.empty())) continue;
      Lines columns = table->column_names();
      for (std::string& column : columns) column = in_.engine.spell_name(column);
      entries.push_back(
          fmt::format("{}({})", in_.engine.spell_table(table->name), join(columns, ", ")));
    }
    return entries.empty() ? "" : fmt::format("Relevant: {}\n", join(entries, ", "));
  }

  /// Returns the key of a match that names one row. A small model would take the key of a category
  /// with one member, such as a status, for the row that it is to change.
  std::string get_match_key(const Match& match) const {
    const auto& columns = in_.index.tables()[match.table].profile.columns;
    const auto column = std::ranges::find(columns, match.column, &Profile::Column::name);
    const bool is_category = column != columns.end() && column->summary.starts_with('\'');
    const size_t key_offset = match.row_summary.find(": ");
    return is_category || key_offset == std::string::npos
               ? ""
               : match.row_summary.substr(key_offset + 2);
  }

  Lines match_lines() const {
    Lines lines;
    for (const Match& match : findings_.matches) {
      const std::string summary = request_.is_concise ? get_match_key(match) : match.row_summary;
      lines.push_back(fmt::format(
          "Match: {}.{} = {}{}\n", in_.engine.spell_table(name_of(match.table)),
          in_.engine.spell_name(match.column), display(match.value.view(), kMaxSearchedBytes),
          summary.empty() ? "" : " (" + summary + ')'));
    }
    return lines;
  }

  /// One table with its notes and likely joins, and if `detailed` its profile.
  std::string block(size_t table, bool detailed) {
    Annotations extra;
    if (detailed) extra.profile = in_.index.fresh_profile(table);
    for (const Glossary::Note* note : notes_[name_of(table)])
      extra.notes[note->column] = note->text;
    for (const LikelyJoin* join : joins_[table]) {
      extra.joins[join->column] = in_.engine.spell_table(name_of(join->parent)) + '.' +
                                  in_.engine.spell_name(join->parent_column);
    }
    const Table* found = in_.engine.catalog().find(name_of(table));
    if (found == nullptr) return "";
    return request_.is_concise ? render_ddl(in_.engine, *found, extra)
                               : render(in_.engine, *found, extra);
  }

  /// Appends the first of `tables` while `text` stays within `room`, and returns those.
  Tables add_tables(std::string& text, const Tables& tables, bool detailed, size_t room) {
    Tables added;
    for (const size_t table : tables) {
      const std::string more = block(table, detailed);
      if (text.size() + more.size() > room) break;
      text += more;
      added.push_back(table);
    }
    return added;
  }

  std::string glossary_for(const Tables& tables) const {
    using Kind = Glossary::Entry::Kind;
    std::set<std::string_view> names;
    for (const size_t table : tables) names.insert(name_of(table));
    const auto is_shown = [&](const std::string& name) { return names.contains(name); };
    Lines asked_for;
    Lines others;
    size_t examples = 0;
    std::multimap<double, std::string, std::greater<>> definitions;  // By the share of the name.
    for (const Glossary::Entry& entry : in_.glossary.entries()) {
      if (entry.kind == Kind::definition) {
        if (entry.answers(question_))
          definitions.emplace(question_.overlap(entry.key).share(), entry.line);
        continue;
      }
      const bool concerns_tables = std::ranges::any_of(entry.tables, is_shown);
      // A rule that names no table could apply to any.
      const bool applies = entry.kind == Kind::rule ? concerns_tables || entry.tables.empty()
                                                    : concerns_tables && !searches();
      if (entry.answers(question_)) {
        const bool is_one_too_many = entry.kind == Kind::example && ++examples > kMostExamples;
        if (!is_one_too_many) asked_for.push_back(entry.line);
      } else if (applies || (!searches() && request_.tables.empty())) {
        others.push_back(entry.line);
      }
    }
    for (size_t count = 0; const auto& [share, line] : definitions) {
      if (++count > kMaxDefinitions || share < definitions.begin()->first / 2) break;
      asked_for.push_back(line);
    }
    asked_for.insert(asked_for.end(), others.begin(), others.end());
    return fitting(asked_for, request_.max_bytes / 4);
  }

  /// Names the tables that are not `shown`, as far as `room` allows.
  std::string by_name(const Tables& shown, size_t room) const {
    constexpr size_t kRoomForCount = 24;
    const std::set<size_t> skipped(shown.begin(), shown.end());
    Lines names;
    size_t bytes = 0;
    for (const size_t table : order_) {
      if (!skipped.contains(table))
        bytes += names.emplace_back(in_.engine.spell_table(name_of(table))).size() + 2;
    }
    if (names.empty()) return {};
    // A list that cannot be whole is of little use after its most relevant names.
    if (bytes > room && searches() && !shown.empty()) room = std::min(room, request_.max_bytes / 8);
    std::string text = "Ask by tables or search for:";
    for (size_t i = 0; i < names.size(); ++i) {
      const std::string entry = (i == 0 ? " " : ", ") + names[i];
      if (text.size() + entry.size() + kRoomForCount > room) {
        return text + fmt::format(" … {} more", names.size() - i);
      }
      text += entry;
    }
    return text;
  }

  const PageSources& in_;
  const SchemaRequest& request_;
  const Findings& findings_;
  Question question_;
  Tables order_;
  std::map<size_t, std::vector<const LikelyJoin*>> joins_;
  std::map<std::string, std::vector<const Glossary::Note*>> notes_;
};

}  // namespace

std::string write_page(const PageSources& sources, const SchemaRequest& request,
                       const Findings& findings) {
  std::string text = Page(sources, request, findings).write();
  if (!request.is_concise) return text;
  // Small models follow join conditions better as one list, and matches next to the request.
  Lines lines;
  boost::split(lines, trim(text), [](char byte) { return byte == '\n'; });
  std::ranges::stable_sort(lines, {}, [](const std::string& line) {
    return std::pair(line.starts_with("Match: "), line.starts_with(kJoinLinePrefix));
  });
  return join(lines, "\n");
}

}  // namespace rowtalk

#include "schema/describe.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

#include "listing.hpp"
#include "match_counts.hpp"
#include "page.hpp"

namespace rowtalk {

struct Describer::State {
  Engine& engine;
  const Grants& grants;
  GlossaryConfig config;
  SchemaIndex index;
  std::optional<Ranker> ranker;
  std::optional<Glossary> glossary;

  const Glossary& refresh(const Deadline& deadline) {
    if (index.open(deadline)) glossary.reset();
    if (glossary) return *glossary;
    ranker.emplace(index);
    return glossary.emplace(config, engine, grants);
  }

  Findings findings_for(const SchemaRequest& request, const Deadline& deadline) {
    std::vector<size_t> asked;
    for (const std::string& wanted : request.tables) {
      const Table& named = engine.catalog().table(wanted);
      const std::string& name = named.name;
      const std::optional<size_t> table = index.place_of(name);
      if (!table && !named.qualified_name.empty()) {
        fail(ErrorKind::invalid,
             "{} is not described: it is a partition, belongs to an extension, or is closed to "
             "this account. Use read_records.",
             name);
      }
      if (!table)
        fail(ErrorKind::invalid, "{} is the database's own bookkeeping. Use query.", name);
      if (std::ranges::find(asked, *table) == asked.end()) asked.push_back(*table);
    }
    Findings found;
    if (!request.search.empty()) {
      for (const size_t table : asked) index.fresh_profile(table);
      found = search_schema(request.search, engine, index, *ranker, *glossary);
      if (!asked.empty()) {
        std::erase_if(found.matches, [&](const Match& match) {
          return std::ranges::find(asked, match.table) == asked.end();
        });
      }
      count_matches(found.matches, engine, index, deadline);
    } else if (asked.empty()) {
      asked.resize(index.tables().size());
      std::iota(asked.begin(), asked.end(), 0);
    }
    if (!asked.empty()) found.ranking = {asked};
    return found;
  }
};

Describer::Describer(Engine& engine, const Grants& grants, GlossaryConfig glossary,
                     const std::filesystem::path& state_folder)
    : state_(std::make_unique<State>(engine, grants, std::move(glossary),
                                     SchemaIndex(engine, grants, state_folder))) {}

Describer::~Describer() = default;

std::string Describer::describe(const SchemaRequest& request, const Deadline& deadline) {
  State& state = *state_;
  const Glossary& glossary = state.refresh(deadline);
  std::string text = write_page({state.engine, state.index, state.ranker->joins(), glossary},
                                request, state.findings_for(request, deadline));
  state.index.save();
  return text;
}

std::string Describer::list(std::string_view table, bool with_sizes, const Deadline& deadline) {
  State& state = *state_;
  if (with_sizes) state.refresh(deadline);
  Catalog& catalog = state.engine.catalog();
  const std::vector<std::string> names =
      table.empty() ? catalog.names() : std::vector{catalog.table(table).name};
  std::string text = listing_of(state.engine, names, with_sizes ? &state.index : nullptr);
  if (with_sizes) state.index.save();
  return text;
}

std::string Describer::glossary(const Deadline& deadline) {
  const Glossary& glossary = state_->refresh(deadline);
  std::string text;
  for (const Glossary::Entry& entry : glossary.entries()) {
    if (entry.kind != Glossary::Entry::Kind::definition) text += entry.line;
  }
  for (const auto& [table, column, note] : glossary.notes()) {
    text += fmt::format("Note on {}{}{}: {}\n", table, column.empty() ? "" : ".", column, note);
  }
  return text.empty() ? "The glossary is empty. Its entries come from the config file.\n" : text;
}

void Describer::note_change(std::string_view table) { state_->index.note_change(table); }

}  // namespace rowtalk

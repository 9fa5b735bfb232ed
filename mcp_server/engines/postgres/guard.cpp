#include "guard.hpp"

#include <algorithm>
#include <deque>

#include "base/text.hpp"
#include "functions.hpp"
#include "literals.hpp"
#include "plpgsql.hpp"

namespace rowtalk::postgres {
namespace {

constexpr size_t kMostRemembered = 10'000;

// Objects that come with PostgreSQL have oids below 16384. Names are qualified, so that nothing
// made in the database can stand in for them.
constexpr const char* kRelationsSql = R"(
SELECT c.relname, CASE WHEN c.oid >= 16384 THEN r.oid::int8 + 7 * r.xmin::text::int8 END,
  c.oid < 16384, c.relkind = 'f',
  CASE WHEN c.relkind = 'v' AND c.oid >= 16384 THEN pg_catalog.pg_get_viewdef(c.oid) END
FROM pg_catalog.pg_class c LEFT JOIN pg_catalog.pg_rewrite r ON r.ev_class = c.oid
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND (c.oid >= 16384 OR c.relnamespace = 11)
  AND c.relname )";

constexpr const char* kFunctionsSql = R"(
SELECT p.proname, CASE WHEN p.oid >= 16384 THEN p.oid::int8 + 7 * p.xmin::text::int8 END,
  p.provolatile = 'v',
  p.pronargs > 0 AND p.pronargs - p.pronargdefaults < 2 AND p.proargtypes[0] <> 2281,
  CASE WHEN p.oid < 16384 THEN 'c' ELSE l.lanname END, p.prorettype = 2279 OR p.prokind = 'a',
  CASE WHEN p.oid >= 16384 AND l.lanname IN ('sql', 'plpgsql') THEN pg_catalog.pg_get_functiondef(p.oid) END,
  CASE WHEN p.oid >= 16384 AND l.lanname = 'internal' THEN
    array(SELECT b.proname FROM pg_catalog.pg_proc b WHERE b.oid < 16384 AND b.prosrc = p.prosrc) END
FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_language l ON l.oid = p.prolang WHERE p.proname )";

constexpr std::string_view kStampsSql = R"((
SELECT COALESCE(pg_catalog.sum(r.oid::int8 + 7 * r.xmin::text::int8), 0)
FROM pg_catalog.pg_class c JOIN pg_catalog.pg_rewrite r ON r.ev_class = c.oid
WHERE c.relname {} AND c.oid >= 16384) + (
SELECT COALESCE(pg_catalog.sum(oid::int8 + 7 * xmin::text::int8), 0)
FROM pg_catalog.pg_proc WHERE proname {} AND oid >= 16384))";

/// An integer is made of this to fail a precondition, for whoever reads the server's log.
constexpr std::string_view kChanged = "'definitions changed, so Rowtalk checks again: '";

/// The end of a condition that a name is one of `names`, which become params of `query`. With an
/// array the server would plan the query anew each time.
std::string among(const Uses::Names& names, Query& query) {
  constexpr size_t kMostListed = 4;
  const auto add = [&](std::string text) {
    query.params.push_back({std::move(text)});
    return fmt::format("${}", query.params.size());
  };
  if (names.empty()) return "= NULL";
  if (names.size() > kMostListed) return fmt::format("= ANY({})", add(array_of(names)));
  std::vector<std::string> marks(names.size());
  std::ranges::transform(names, marks.begin(), add);
  return fmt::format("IN ({})", join(marks, ", "));
}

bool holds_secrets_or_files(std::string_view system_relation) {
  return has_name(
      {"pg_authid", "pg_config", "pg_file_settings", "pg_hba_file_rules", "pg_ident_file_mappings",
       "pg_shadow", "pg_subscription", "pg_user_mapping", "pg_user_mappings"},
      system_relation);
}

/// Runs `inspect`, and returns why what it looked into must be refused.
std::optional<Refusal> refusal_from(const auto& inspect) {
  try {
    inspect();
    return std::nullopt;
  } catch (const Refusal& refusal) {
    return refusal;
  } catch (const SyntaxError& error) {
    return Refusal("A definition that cannot be parsed", error.what());
  }
}

}  // namespace

/// Visits all that one statement reaches.
class Guard::Walk {
 public:
  Walk(Guard& guard, Command& command) : guard_(guard) {
    for (waiting_.push_back({command.uses}); !waiting_.empty(); waiting_.pop_front()) {
      const auto& [uses, way] = waiting_.front();
      command.uses.raise(uses.kind);
      guard.look_up(uses);
      for (const std::string& name : uses.relations)
        visit_relation(name, uses.targets.contains(name), way);
      for (const std::string& name : uses.functions) visit_function(name, false, way);
      for (const std::string& name : uses.fields) visit_function(name, true, way);
    }
  }

  Query precondition() const {
    Query query{.mode = Query::Mode::kept};
    const std::string relations = among(relations_, query);
    const std::string functions = among(functions_, query);
    if (stamp_ != 0) {
      query.params.push_back({std::to_string(stamp_)});
      query.sql = fmt::format("SELECT ({} || NULLIF({}, ${})::text)::int4", kChanged,
                              fmt::format(kStampsSql, relations, functions), query.params.size());
      return query;
    }
    // Most statements use no view and no function of the database's own, which is quick to confirm.
    query.sql = fmt::format(
        "SELECT ({} || relname)::int4 FROM pg_catalog.pg_class WHERE relname {} AND relkind = 'v' "
        "AND oid >= 16384",
        kChanged, relations);
    if (!functions_.empty()) {
      query.sql += fmt::format(
          " UNION ALL SELECT ({} || proname)::int4 FROM pg_catalog.pg_proc WHERE proname {} AND "
          "oid >= 16384",
          kChanged, functions);
    }
    return query;
  }

 private:
  struct Stop {
    Uses uses;
    std::string way;  ///< The view or function in the statement that leads here.
  };

  [[noreturn]] static void refuse(const Refusal& refusal, const std::string& way) {
    if (way.empty()) throw Refusal(refusal);
    throw Refusal(fmt::format("{}, which {} uses,", refusal.thing, way), refusal.why);
  }

  void visit_relation(const std::string& name, bool is_target, const std::string& way) {
    const bool is_new = relations_.insert(name).second;
    for (const Definition& relation : guard_.relations_.at(name)) {
      if (is_new) stamp_ += relation.stamp;
      const std::string onward = way.empty() && !relation.is_fixed ? "the view " + name : way;
      if (relation.refusal) refuse(*relation.refusal, onward);
      if (is_target && relation.is_fixed) {
        refuse(
            {"A change to " + name, "It is a foreign table, or part of PostgreSQL's own catalog."},
            way);
      }
      if (!visited_.emplace(&relation, is_target).second || relation.is_fixed) continue;
      Uses& uses = waiting_.emplace_back(relation.uses, onward).uses;
      if (is_target) uses.targets = uses.relations;
    }
  }

  void visit_function(const std::string& name, bool as_field, const std::string& way) {
    const bool is_new = functions_.insert(name).second;
    for (const Definition& function : guard_.functions_.at(name)) {
      if (is_new) stamp_ += function.stamp;
      if ((as_field && !function.takes_one) || !visited_.emplace(&function, false).second) continue;
      const std::string self = "The function " + name;
      const std::string onward = way.empty() ? "the function " + name : way;
      if (function.refusal)
        refuse(*function.refusal, function.refusal->thing == self ? way : onward);
      waiting_.emplace_back(function.uses, onward);
    }
  }

  Guard& guard_;
  std::deque<Stop> waiting_;
  std::set<std::pair<const Definition*, bool>> visited_;
  Uses::Names relations_;
  Uses::Names functions_;
  int64_t stamp_ = 0;
};

void Guard::vet(std::span<Command> commands) {
  forget();
  Uses all;
  for (const Command& command : commands) {
    all.relations.insert(command.uses.relations.begin(), command.uses.relations.end());
    all.functions.insert(command.uses.functions.begin(), command.uses.functions.end());
    all.fields.insert(command.uses.fields.begin(), command.uses.fields.end());
  }
  look_up(all);
  for (Command& command : commands) Walk(*this, command);
}

Query Guard::vet_from_memory(Command& command) {
  if (relations_.size() + functions_.size() > kMostRemembered) forget();
  const SqlKind own = command.uses.kind;
  std::optional<Query> precondition;
  refusal_from([&] { precondition = Walk(*this, command).precondition(); });
  if (precondition && command.kind() == SqlKind::read) return std::move(*precondition);
  forget();  // What stands against it may since have been put right.
  command.uses.kind = own;
  return Walk(*this, command).precondition();
}

void Guard::forget() {
  relations_.clear();
  functions_.clear();
}

void Guard::look_up(const Uses& uses) {
  const auto unknown = [](const Uses::Names& names, const Definitions& known, Uses::Names found) {
    for (const std::string& name : names) {
      if (!known.contains(name)) found.insert(name);
    }
    return found;
  };
  const Uses::Names relations = unknown(uses.relations, relations_, {});
  const Uses::Names functions =
      unknown(uses.fields, functions_, unknown(uses.functions, functions_, {}));
  if (relations.empty() && functions.empty()) return;

  std::vector<Query> queries(2, {.mode = Query::Mode::kept});
  queries[0].sql = kRelationsSql + among(relations, queries[0]);
  queries[1].sql = kFunctionsSql + among(functions, queries[1]);
  if (functions.empty()) queries.pop_back();
  std::vector<Result> found = connection_.fetch(queries);
  found.resize(2);
  const auto keep = [](const Uses::Names& names, const Result& rows, Definitions& known,
                       const auto& read) {
    constexpr size_t kLongestName = 63;  // The server cuts a longer one short.
    Definitions by_name;
    for (int row = 0; row < rows.rows(); ++row)
      by_name[rows.string(row, 0)].push_back(read(rows, row));
    for (const std::string& name : names)
      known[name] = by_name[std::string(utf8_prefix(name, kLongestName))];
  };
  keep(relations, found[0], relations_, relation_in);
  keep(functions, found[1], functions_, function_in);
}

Guard::Definition Guard::relation_in(const Result& rows, int row) {
  Definition relation{.is_fixed = rows.flag(row, 2) || rows.flag(row, 3),
                      .stamp = rows.integer(row, 1)};
  relation.refusal = refusal_from([&] {
    if (rows.flag(row, 2) && holds_secrets_or_files(rows.text(row, 0))) {
      throw Refusal("To read " + rows.string(row, 0),
                    "It holds passwords, or shows the server's files.");
    }
    if (rows.is_null(row, 4)) return;
    try {
      const ParseTree tree(rows.string(row, 4));
      for (const ParseTree::Node& statement : tree.statements()) add_uses(relation.uses, statement);
    } catch (const SyntaxError&) {
      // The server's grammar is newer. It is still a query, which can be checked by its names.
      add_plpgsql_uses(relation.uses, rows.string(row, 4), 0);
    }
  });
  return relation;
}

Guard::Definition Guard::function_in(const Result& rows, int row) {
  Definition function{.takes_one = rows.flag(row, 3), .stamp = rows.integer(row, 1)};
  function.refusal = refusal_from([&] {
    const std::string_view language = rows.text(row, 4);
    if (!rows.is_null(row, 6)) {
      function.uses = uses_of_function(rows.string(row, 6));
    } else if (language != "c" && language != "internal") {
      throw Refusal(
          "The function " + rows.string(row, 0),
          fmt::format("It is in {}, and only SQL and PL/pgSQL can be checked.", language));
    } else if (!rows.flag(row, 5)) {  // Triggers and aggregates cannot be called to any effect.
      function.uses.kind = kind_of_compiled_function(rows.text(row, 0), rows.flag(row, 2));
      // It may be another name for one of PostgreSQL's own.
      for (std::string& name : texts_in(rows.text(row, 7)))
        function.uses.functions.insert(std::move(name));
    }
  });
  return function;
}

}  // namespace rowtalk::postgres

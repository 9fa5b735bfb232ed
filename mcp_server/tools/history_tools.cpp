#include <algorithm>
#include <limits>

#include "base/json.hpp"
#include "base/text.hpp"
#include "change_call.hpp"
#include "policy/roles.hpp"

namespace rowtalk {
namespace {

using Type = Parameter::Type;

constexpr int64_t kDefaultLimit = 20;
constexpr size_t kMaxListedSqlBytes = 400;

/// A role that cannot read everything sees others' changes only to tables that it can read.
bool may_see(const ChangeEntry& entry, ToolContext& context) {
  if (context.grants.reads_everything() || entry.origin.role == context.grants.role) return true;
  const auto& [changed, schema] = entry.effect;
  return schema.empty() && !changed.empty() && std::ranges::all_of(changed, [&](const auto& rows) {
           const Table* table = context.engine.catalog().find(rows.table);
           return table != nullptr && table->readable;
         });
}

void add_origin(Json& entry, const std::string& time, const Origin& origin, const Grants& grants) {
  // Other roles' SQL may spell out a hidden value.
  const bool shown = grants.reads_everything() || origin.role == grants.role;
  entry.update(
      {{"time", time},
       {"role", origin.role},
       {"host", origin.host},
       {"tool", origin.tool},
       {"sql", shown ? abbreviate(origin.sql, kMaxListedSqlBytes) : "(not shown to this role)"}});
}

Json to_json(const ChangeEntry& change, const Grants& grants) {
  Json entry = {{"change", change.number}};
  add_origin(entry, change.time, change.origin, grants);
  add_effect(entry, change.effect);
  entry["undone"] = change.undone_by != 0;
  if (change.undoes != 0) entry["undoes"] = change.undoes;
  if (!change.why_not_undoable.empty()) entry["undoable"] = false;
  if (change.state != ChangeEntry::State::done) entry["outcome"] = "unknown";
  return entry;
}

Json to_json(const AttemptEntry& attempt, const Grants& grants) {
  Json entry = Json::object();
  add_origin(entry, attempt.time, attempt.origin, grants);
  if (!attempt.effect.changed.empty() || !attempt.effect.schema.empty()) {
    add_effect(entry, attempt.effect);
  }
  entry.update({{"outcome", attempt.outcome}, {"reason", attempt.reason}});
  return entry;
}

mcp::Outcome list_changes(const Invocation& in) {
  ToolContext& context = in.context;
  context.write_path.settle(in.call.cancellation);
  context.engine.start_call(Deadline(context.timeout, &in.call.cancellation));
  const size_t limit =
      std::min(static_cast<size_t>(in.arguments.count("limit").value_or(kDefaultLimit)),
               context.limits.rows);
  const std::optional<int64_t> before = in.arguments.count("before");

  size_t bytes = 128;  // For what surrounds the entries.
  const auto add = [&](Json& list, Json entry) {
    const size_t size = dump(entry).size() + 1;
    if (list.size() >= limit || bytes + size > context.limits.bytes) return false;
    bytes += size;
    list.push_back(std::move(entry));
    return true;
  };

  Json changes = Json::array();
  int64_t first_left_out = 0;
  context.journal.for_each_change(
      before.value_or(std::numeric_limits<int64_t>::max()), [&](ChangeEntry entry) {
        if (!may_see(entry, context) || add(changes, to_json(entry, context.grants))) return true;
        if (changes.empty() && limit > 0) {  // Too large alone, as one of a thousand tables is.
          entry.effect = {};
          Json brief = to_json(entry, context.grants);
          brief.update({{"sql", abbreviate(entry.origin.tool, 40)}, {"cut", true}});
          changes.push_back(std::move(brief));
          return true;
        }
        first_left_out = entry.number;
        return false;
      });
  Json attempts = Json::array();
  if (!before) {
    context.journal.for_each_attempt([&](const AttemptEntry& attempt) {
      if (!context.grants.reads_everything() && attempt.origin.role != context.grants.role)
        return true;
      return add(attempts, to_json(attempt, context.grants));
    });
  }

  Json result = {{"changes", std::move(changes)}};
  if (!attempts.empty()) result["attempts"] = std::move(attempts);
  result["truncated"] = first_left_out != 0;
  if (first_left_out != 0) {
    result["note"] = fmt::format("Older changes: repeat with before {}.", first_left_out + 1);
  }
  return mcp::ToolResult{dump(result)};
}

mcp::Outcome undo_change(const Invocation& in) {
  const int64_t number = *in.arguments.count("change");
  return propose_change(in, fmt::format("-- undo change {}", number), Undo{number});
}

}  // namespace

std::vector<ToolSpec> history_tools() {
  return {
      {"list_changes",
       "List changes",
       "List the changes made through Rowtalk, newest first, and attempts that were stopped.",
       ToolSpec::Impact::reads,
       {{"limit", Type::count, "Default: 20"},
        {"before", Type::count, "Only changes numbered below this"}},
       everyone,
       list_changes},
      {"undo_change",
       "Undo a change",
       "Take back a change exactly, by its number. An undo is a change too, and can be undone.",
       ToolSpec::Impact::alters,
       {{"change", Type::count, "From a write's result or list_changes", Parameter::kRequired},
        kDryRun},
       may_change_rows,
       undo_change},
  };
}

}  // namespace rowtalk

#include "restore.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include <fmt/core.h>

#include "base/text.hpp"
#include "finder.hpp"
#include "stamps.hpp"
#include "steps.hpp"
#include "tracer.hpp"

namespace rowtalk::postgres {
namespace {

constexpr int kMaxRounds = 5;

/// Leaves the planner one way: to take the given rows in their order, and fetch each by its ctid.
/// Triggers get the account's time zone, since the local times that they write may be kept.
constexpr const char* kRowByRow =
    "SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off; "
    "SET LOCAL enable_seqscan = off; SET LOCAL TimeZone TO DEFAULT; SET CONSTRAINTS ALL DEFERRED";
constexpr const char* kAsUsual =
    "SET LOCAL enable_hashjoin TO DEFAULT; SET LOCAL enable_mergejoin TO DEFAULT; "
    "SET LOCAL enable_seqscan TO DEFAULT; SET CONSTRAINTS ALL IMMEDIATE; SET LOCAL TimeZone = "
    "'UTC'";

/// The one statement of a round. Its rows are sightings: a tableoid, a ctid, and whether it ended.
class Rewrite {
 public:
  void remove(const Layout& layout, std::span<const RowChange> rows, Places& places) {
    if (rows.empty()) return;
    add(fmt::format("DELETE FROM {} USING {} WHERE {} RETURNING v.rel, v.tid, NULL::oid, NULL::tid",
                    layout.source(), placed(layout, {}, rows, places), kIsPlaced));
  }

  void update(const Layout& layout, std::span<const RowChange> rows, Places& places) {
    if (rows.empty()) return;
    const Positions fields = changed_fields(rows);
    add(fmt::format(
        "UPDATE {} SET ({}) = ROW({}) FROM {} WHERE {} RETURNING v.rel, v.tid, t.tableoid, t.ctid",
        layout.source(), layout.columns(fields, ""), layout.values(fields),
        placed(layout, fields, rows, places), kIsPlaced));
  }

  void insert(const Layout& layout, std::span<const RowChange> rows) {
    if (rows.empty()) return;
    const Positions all = layout.all();
    add(fmt::format(
        "INSERT INTO {} AS t ({}) OVERRIDING SYSTEM VALUE SELECT {} FROM {} "
        "RETURNING NULL::oid, NULL::tid, t.tableoid, t.ctid",
        layout.sql_name, layout.columns(all, ""), layout.values(all),
        unnested(all, marks_for(layout.arrays(all, images_of(rows, &RowChange::after)), params_))));
  }

  void run(Transaction& transaction, Sightings& sightings) && {
    if (steps_.empty()) return;
    transaction.run(kRowByRow);
    const std::string sql =
        fmt::format("WITH {} {}", join(steps_, ", "), join(results_, " UNION ALL "));
    for (const Texts& row : transaction.query(sql, std::move(params_))) {
      if (row[0]) sightings.add(row.text(0), row.text(1), true);
      if (row[2]) sightings.add(row.text(2), row.text(3), false);
    }
    transaction.run(kAsUsual);
  }

 private:
  static constexpr const char* kIsPlaced = "t.ctid = v.tid AND t.tableoid = v.rel";

  void add(const std::string& step) {
    results_.push_back(fmt::format("SELECT * FROM step{}", steps_.size()));
    steps_.push_back(fmt::format("step{} AS ({})", steps_.size(), step));
  }

  std::string placed(const Layout& layout, const Positions& fields, std::span<const RowChange> rows,
                     Places& places) {
    std::vector<std::string> arrays = layout.arrays(fields, images_of(rows, &RowChange::after));
    ArrayText tableoids;
    ArrayText ctids;
    for (const RowChange& row : rows) {
      std::vector<Place>& left = places.at(row.before);
      tableoids.add(left.back().tableoid);
      ctids.add(left.back().ctid);
      left.pop_back();
    }
    arrays.push_back(std::move(tableoids).finish());
    arrays.push_back(std::move(ctids).finish());
    return unnested(fields, marks_for(std::move(arrays), params_), true);
  }

  std::vector<std::string> steps_;
  std::vector<std::string> results_;
  std::vector<std::string> params_;
};

void make(Transaction& transaction, Layouts& layouts, const Changes& changes, const Restoring& how,
          Updating updating, Sightings& sightings) {
  std::map<Oid, Places> places;
  for (const auto& [table, rows] : changes) {
    places[table] = find_rows(transaction, layouts.of(table), rows, how);
  }
  // Parents are mostly the older tables, and a trigger may look for a row's parent.
  const std::map<Oid, Steps> steps = steps_for(changes, layouts, updating);
  Rewrite rewrite;
  for (const auto& [table, its] : std::views::reverse(steps)) {
    rewrite.remove(layouts.of(table), its.deletes, places[table]);
  }
  for (const auto& [table, its] : steps) {
    rewrite.update(layouts.of(table), its.updates, places[table]);
    rewrite.insert(layouts.of(table), its.inserts);
  }
  std::move(rewrite).run(transaction, sightings);
}

[[noreturn]] void report_unequal(const Changes& rest, Layouts& layouts) {
  const Layout* blamed = &layouts.of(rest.begin()->first);
  for (const auto& [table, rows] : rest) {
    if (blamed->triggers.empty()) blamed = &layouts.of(table);
  }
  if (blamed->triggers.empty()) {
    fail(ErrorKind::conflict, "the rows of {} would not be stored exactly as they were",
         blamed->name);
  }
  fail(ErrorKind::conflict, "a trigger on {} ({}) would change the rows as they are put back",
       blamed->name, join(blamed->triggers, ", "));
}

Restored converge(Transaction& transaction, Layouts& layouts, const Changes& wanted,
                  const Restoring& how, Updating updating) {
  const ActivityMeter meter(transaction);
  const Past past = transaction.mark();
  Sightings sightings;
  Trace done;
  Restored restored{wanted};
  Changes rest = wanted;
  for (int round = 0; !rest.empty(); ++round) {
    if (round == kMaxRounds) report_unequal(rest, layouts);
    make(transaction, layouts, rest, {round == 0 ? how.hints : done.hints, how.may_show_keys},
         round == 0 ? updating : Updating::in_place, sightings);
    const Activity activity = meter.since_start();
    if (!activity.catalogs.empty() || !activity.foreign_tables.empty()) {
      fail(ErrorKind::conflict, "to put the rows back would fire a trigger that changes {}",
           (activity.catalogs.empty() ? activity.foreign_tables : activity.catalogs)[0]);
    }
    // `rest` points into the last trace.
    const Trace last =
        std::exchange(done, trace(transaction, past, activity, layouts, sightings, wanted));
    if (!done.untraced.empty()) {
      fail(ErrorKind::conflict, "the undo could not be verified: {}", done.why_untraced);
    }
    const Changes tried = std::exchange(rest, remainder(restored.changes, done.changes, layouts));
    if (accept_stamps(tried, rest, layouts, restored)) {
      rest = remainder(restored.changes, done.changes, layouts);
    }
  }
  restored.hints = std::move(done.hints);
  return restored;
}

/// Says nothing of any row's values, which may be hidden from the role, or differ on the next try.
std::string clause_for(const ServerError& error) {
  const std::string& state = error.sqlstate;
  const std::string rule = fmt::format("{} of {}", error.constraint, error.table);
  if (state == "23503" || state == "23001") {
    return fmt::format("it would leave a row without its parent, against the foreign key {}", rule);
  }
  if (state == "23505" || state == "23P01") {
    return fmt::format("another row has a value that it would put back, against the constraint {}",
                       rule);
  }
  if (state == "23514" && !error.table.empty() && !error.constraint.empty()) {
    return fmt::format("the old rows break the constraint {}", rule);
  }
  if (state.starts_with("P0")) return "a trigger refuses to let the rows be put back";
  const auto mentions = [&](const char* word) {
    return error.said.find(word) != std::string::npos;
  };
  if (state == "0A000" && (mentions("RETURNING") || mentions("WITH"))) {
    return "a rule would rewrite the statement that puts the rows back";
  }
  const bool is_plain = state.starts_with("42") || state == "0A000" || state == "23502";
  return fmt::format("PostgreSQL refuses to put the rows back ({})",
                     is_plain ? error.said : "SQLSTATE " + state);
}

}  // namespace

Restored restore(Transaction& transaction, Layouts& layouts, const Changes& wanted,
                 const Restoring& how) {
  for (Updating updating = Updating::in_place;; updating = Updating::by_replacing) {
    Savepoint savepoint(transaction);
    try {
      return converge(transaction, layouts, wanted, how, updating);
    } catch (const ServerError& error) {
      if (!is_refusal(error)) throw;
      const bool clashes = error.sqlstate == "23505" || error.sqlstate == "23P01";
      if (!clashes || updating == Updating::by_replacing) {
        throw Error(ErrorKind::conflict, clause_for(error));
      }
      savepoint.roll_back();
    }
  }
}

}  // namespace rowtalk::postgres

#include "tracer.hpp"

#include <algorithm>
#include <list>

#include <fmt/core.h>

#include "engines/packing.hpp"
#include "row_versions.hpp"

namespace rowtalk::postgres {
namespace {

using enum RowVersions::Side;

constexpr int64_t kMaxRows = 250'000;  // What the default timeout leaves time to trace and try.
constexpr int64_t kMaxScannedPages = 131'072;  // 1 GiB.
constexpr size_t kMaxHints = 1000;
constexpr size_t kValuesInALookup = 20'000;
constexpr Tid kMostRowsOnAPage = 291;

/// A serializable transaction notes each row that it reads through an index, or for several its
/// page. It keeps the note on a row that it then changes, if it does so under a savepoint.
constexpr const char* kRowsRead = R"(
SELECT relation, page, tuple FROM pg_locks
WHERE pid = pg_backend_pid() AND mode = 'SIReadLock' AND page IS NOT NULL
  AND virtualtransaction = (SELECT virtualtransaction FROM pg_locks
                            WHERE pid = pg_backend_pid() AND locktype = 'virtualxid' LIMIT 1))";

void add_events(Counts& sum, const Counts& events) {
  sum = {sum.inserted + events.inserted, sum.updated + events.updated,
         sum.deleted + events.deleted};
}

class Tracer {
 public:
  Tracer(Transaction& transaction, const Past& past, Layouts& layouts, const Changes& expected)
      : context_{transaction, past, trace_.images}, layouts_(layouts) {
    for (const auto& [table, rows] : expected) {
      for (const RowChange& row : rows) context_.at_hand.insert({row.before, row.after});
    }
  }

  Trace run(const Activity& activity, Sightings& sightings) {
    for (const Heap& heap : activity.heaps) {
      const Layout& layout = layouts_.of(heap.table);
      if (layout.fields.empty()) {
        give_up(layout, "{} has no stored columns to tell its rows by");
      } else if (!heap.is_readable && !heap.table_is_readable) {
        give_up(layout, "this account may not read all of {}");
      } else {
        heaps_.emplace_back(context_, heap, layout).add_seen(sightings.by_heap[heap.oid]);
      }
    }
    if (!has_all()) look_at_rows_read();
    follow_keys();
    for (RowVersions& each : heaps_) each.look_at_the_end();
    follow_keys();
    for (RowVersions& each : heaps_) scan_if_need_be(each);

    for (const Heap& heap : activity.heaps) {
      const auto found = trace_.untraced.find(heap.table);
      if (found != trace_.untraced.end()) add_events(found->second, heap.events);
    }
    collect(sightings);
    return std::move(trace_);
  }

 private:
  bool has_all() const {
    return std::ranges::all_of(heaps_, [](const RowVersions& each) { return each.has_all(); });
  }

  void give_up(const Layout& layout, fmt::format_string<const std::string&> why) {
    trace_.untraced.try_emplace(layout.oid);
    if (trace_.why_untraced.empty()) trace_.why_untraced = fmt::format(why, layout.name);
  }

  void look_at_rows_read() {
    std::map<int64_t, std::vector<Tid>> read;
    for (const Texts& lock : context_.transaction.query_often(kRowsRead)) {
      const Tid page = static_cast<Tid>(lock.number(1)) << 16;
      const Tid first = lock[2] ? static_cast<Tid>(lock.number(2)) : 1;
      for (Tid place = first; place <= (lock[2] ? first : kMostRowsOnAPage); ++place) {
        read[lock.number(0)].push_back(page | place);
      }
    }
    for (RowVersions& each : heaps_) each.look_at(ended, read[each.heap().oid]);
  }

  /// From the rows found so far, to their other versions by key, and to their children.
  void follow_keys() {
    for (bool has_news = true; has_news && !has_all();) {
      has_news = false;
      for (RowVersions& source : heaps_) {
        for (const RowVersions::Side side : {ended, made}) {
          const std::vector<std::string_view> images = source.take_fresh(side);
          has_news = has_news || !images.empty();
          for (size_t i = 0; i < images.size(); i += kValuesInALookup) {
            follow(source.layout(), side,
                   std::span(images).subspan(i, std::min(kValuesInALookup, images.size() - i)));
          }
        }
      }
    }
  }

  void follow(const Layout& source, RowVersions::Side side,
              std::span<const std::string_view> images) {
    for (RowVersions& target : heaps_) {
      const auto look = [&](RowVersions::Side where, const Positions& theirs,
                            const Positions& ours) {
        if (ours.empty() || target.has_all(where)) return;
        std::vector<std::string> arrays = source.arrays(ours, images);
        for (std::string& array : arrays) array = literal(array);
        target.look_where(
            where, fmt::format("({}) IN (SELECT {} FROM {})", target.layout().columns(theirs),
                               source.values(ours), unnested(ours, arrays)));
      };
      if (&target.layout() == &source) look(side == made ? ended : made, source.key, source.key);
      for (const Layout::Reference& reference : target.layout().references) {
        if (reference.parent != source.oid || !reference.acts) continue;
        look(side, reference.fields, source.find(reference.parent_columns));
      }
    }
  }

  void scan_if_need_be(RowVersions& versions) {
    if (versions.has_all()) return;
    if (versions.pages() > kMaxScannedPages) {
      return give_up(versions.layout(),
                     "its rows in {} could be found only by reading all of that table, which is "
                     "over 1 GiB");
    }
    versions.scan();
    if (!versions.has_all())
      give_up(versions.layout(), "row security hides some of its rows in {}");
    follow_keys();
  }

  void collect(Sightings& sightings) {
    std::map<Oid, std::vector<const RowVersions*>> by_table;
    for (const RowVersions& each : heaps_) {
      if (!trace_.untraced.contains(each.layout().oid))
        by_table[each.layout().oid].push_back(&each);
      Sightings::Tids& seen = sightings.by_heap[each.heap().oid];
      for (const auto& [tid, version] : each.found(made)) {
        seen.made.insert(tid);
        if (!each.layout().key.empty() || hints_ == kMaxHints) continue;
        ++hints_;
        pack(trace_.hints, Cell::of_integer(each.layout().oid));
        pack(trace_.hints, Cell::of_integer(static_cast<int64_t>(tid)));
      }
    }
    for (const auto& [table, heaps] : by_table) {
      std::vector<RowChange> rows = paired(layouts_.of(table), heaps);
      if (!rows.empty()) trace_.changes[table] = std::move(rows);
    }
  }

  static std::vector<RowChange> paired(const Layout& layout,
                                       const std::vector<const RowVersions*>& heaps) {
    std::vector<RowChange> rows;
    std::map<int64_t, std::vector<RowChange>> loose;  // By command.
    for (const RowVersions* heap : heaps) {
      std::set<Tid> successors;
      for (const auto& [tid, version] : heap->found(ended)) {
        if (version.successor == 0) {
          loose[version.command].push_back({version.image, {}});
        } else {
          rows.push_back({version.image, heap->found(made).at(version.successor).image});
          successors.insert(version.successor);
        }
      }
      for (const auto& [tid, version] : heap->found(made)) {
        if (!successors.contains(tid)) loose[version.command].push_back({{}, version.image});
      }
    }
    for (auto& [command, group] : loose) {
      if (layout.is_partitioned) pair_moves(group, layout);
      rows.insert(rows.end(), group.begin(), group.end());
    }
    pair_up(rows, layout.key.empty() ? layout.all() : layout.key);
    return rows;
  }

  /// PostgreSQL moves a row between partitions by a delete and an insert, with no link between
  /// them. So what one command deleted and inserted is paired, the most alike first.
  static void pair_moves(std::vector<RowChange>& rows, const Layout& layout) {
    pair_up(rows, layout.key);
    for (Positions positions : {layout.key, layout.all()}) {
      std::erase_if(positions, [&](size_t each) { return layout.fields[each].picks_partition; });
      pair_up(rows, positions);
    }
    auto insertion = rows.begin();
    for (RowChange& row : rows) {
      if (row.before.empty() || !row.after.empty()) continue;
      insertion = std::find_if(insertion, rows.end(),
                               [](const RowChange& each) { return each.before.empty(); });
      if (insertion == rows.end()) break;
      std::swap(row.after, insertion++->after);
    }
    std::erase(rows, RowChange());
  }

  Trace trace_;
  RowVersions::Context context_;
  Layouts& layouts_;
  std::list<RowVersions> heaps_;
  size_t hints_ = 0;
};

}  // namespace

std::vector<Tid> tids_in(std::string_view text) {
  const std::vector<uint64_t> numbers = numbers_in(text);
  std::vector<Tid> tids(numbers.size() / 2);
  for (size_t i = 0; i < tids.size(); ++i) tids[i] = numbers[2 * i] << 16 | numbers[(2 * i) + 1];
  return tids;
}

std::string tid_text(Tid tid) { return fmt::format("({},{})", tid >> 16, tid & 0xffff); }

void Sightings::add(std::string_view tableoid, std::string_view ctid, bool was_ended) {
  if (++count > 2 * kMaxRows) return;  // It will not be traced.
  Tids& tids = by_heap[static_cast<Oid>(numbers_in(tableoid).at(0))];
  (was_ended ? tids.ended : tids.made).insert(tids_in(ctid).at(0));
}

Trace tally(const Activity& activity, std::string why) {
  Trace trace;
  for (const Heap& heap : activity.heaps) add_events(trace.untraced[heap.table], heap.events);
  trace.why_untraced = std::move(why);
  return trace;
}

Trace trace(Transaction& transaction, const Past& past, const Activity& activity, Layouts& layouts,
            Sightings& sightings, const Changes& expected) {
  int64_t events = 0;
  for (const Heap& heap : activity.heaps) events += heap.events.total();
  if (events > kMaxRows)
    return tally(activity, fmt::format("it touches more than {} rows", kMaxRows));
  try {
    return Tracer(transaction, past, layouts, expected).run(activity, sightings);
  } catch (const RowVersions::TooLarge& excess) {
    return tally(activity, excess.why);
  }
}

}  // namespace rowtalk::postgres

#include "row_versions.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

namespace rowtalk::postgres {
namespace {

constexpr size_t kMaxBatchRows = 20'000;
constexpr int64_t kBatchBytes = 4 << 20;
constexpr int64_t kLastPages = 8;
constexpr int64_t kMostGuessed = 1000;

/// Only filters, to keep the rows of others from being sent. Subtransactions have later ids.
constexpr const char* kMadeByUs = "age(xmin) <= 0";
constexpr const char* kEndedByUs = "age(xmax) <= 0";
/// Where several transactions had locks on a row, xmax is of another series and has no age.
constexpr const char* kEndedByAnyone = "xmax <> 0";

RowVersions::Side other(RowVersions::Side side) {
  return side == RowVersions::made ? RowVersions::ended : RowVersions::made;
}

/// As text. A row must still fit a piece once it has been escaped.
size_t most_row_bytes() { return most_piece_bytes() / 2; }
size_t most_bytes() { return most_piece_bytes() * 2; }

RowVersions::TooLarge giant_row() {
  return {fmt::format("one of its rows is over {} MiB", most_row_bytes() >> 20)};
}

std::string tid_array(std::span<const Tid> tids) {
  ArrayText array;
  for (const Tid tid : tids) array.add(tid_text(tid));
  return literal(std::move(array).finish()) + "::tid[]";
}

/// The subquery hides their number from the planner, which takes each for another page to read.
std::string is_among(std::span<const Tid> tids) {
  return fmt::format("ctid = ANY ((SELECT {})::tid[])", tid_array(tids));
}

void in_batches(std::span<const Tid> tids, const auto& work) {
  for (size_t i = 0; i < tids.size(); i += kMaxBatchRows) {
    work(tids.subspan(i, std::min(kMaxBatchRows, tids.size() - i)));
  }
}

}  // namespace

RowVersions::RowVersions(Context& context, const Heap& heap, const Layout& layout)
    : context_(context),
      heap_(heap),
      layout_(layout),
      reads_heap_(heap.is_readable && (heap.oid == heap.table || !heap.table_has_row_security)),
      from_(reads_heap_ ? fmt::format("ONLY {} t WHERE", heap.sql_name)
                        : fmt::format("{} WHERE tableoid = {} AND", layout.source(), heap.oid)) {}

bool RowVersions::has_all(Side side) const {
  const Counts& events = heap_.events;
  const int64_t total = events.updated + (side == made ? events.inserted : events.deleted);
  return is_scanned_ ||
         std::ssize(found_[side]) + std::max(passing_seen_, passing_inferred_) == total;
}

std::vector<Tid> RowVersions::visible(Side side, const std::string& condition) {
  const std::string from = from_ + ' ' + condition;
  std::vector<Texts> rows;
  try {
    rows = side == ended ? context_.past.select("array_agg(ctid)", from)
                         : context_.transaction.query("SELECT array_agg(ctid) FROM " + from);
  } catch (const Oversized&) {
    if (side == made) throw;
    throw TooLarge{fmt::format("its rows in {} are among too many others", layout_.name)};
  }
  std::vector<Tid> tids = tids_in(rows[0][0].value_or(""));
  std::ranges::sort(tids);
  return tids;
}

void RowVersions::add_seen(const Sightings::Tids& seen) {
  std::set<Tid> passing;
  for (const Side side : {ended, made}) {
    const std::set<Tid>& tids = side == made ? seen.made : seen.ended;
    in_batches(std::vector(tids.begin(), tids.end()),
               [&](std::span<const Tid> batch) { take(side, visible(side, is_among(batch))); });
    for (const Tid tid : tids) {
      if (!found_[side].contains(tid)) passing.insert(tid);
    }
  }
  // Under row security a version may be out of sight, and still there.
  if (!heap_.has_row_security && !heap_.table_has_row_security) passing_seen_ = std::ssize(passing);
}

void RowVersions::look_at(Side side, std::span<const Tid> tids) {
  in_batches(tids, [&](std::span<const Tid> batch) { look_where(side, is_among(batch)); });
}

void RowVersions::look_where(Side side, const std::string& condition) {
  if (has_all(side)) return;
  take(side, visible(side, fmt::format("{} AND {}", condition,
                                       side == made ? kMadeByUs : kEndedByAnyone)));
}

void RowVersions::look_at_the_end() {
  const int64_t inserted = heap_.events.inserted;
  if (has_all(made) || inserted == 0) return;
  look_where(
      made, fmt::format("ctid >= '({},0)'", std::max<int64_t>(pages() - kLastPages - inserted, 0)));
  if (layout_.key.empty() || inserted > kMostGuessed) return;
  look_where(made,
             fmt::format("ctid = ANY (ARRAY(SELECT ctid FROM {} true ORDER BY {} DESC LIMIT {}))",
                         from_, layout_.columns({layout_.key[0]}), inserted));
}

void RowVersions::scan() {
  look_where(made, "true");
  look_where(ended, kEndedByUs);
  look_where(ended, "true");
  is_scanned_ = !(reads_heap_ ? heap_.has_row_security : heap_.table_has_row_security);
}

int64_t RowVersions::pages() {
  return context_.transaction
      .query(fmt::format("SELECT pg_relation_size({}) / current_setting('block_size')::int",
                         heap_.oid))[0]
      .number(0);
}

/// `tids` are in order, and visible on `side`.
void RowVersions::take(Side side, std::vector<Tid> tids) {
  std::erase_if(tids, [&](Tid tid) { return found_[side].contains(tid); });
  in_batches(tids, [&](std::span<const Tid> batch) {
    std::vector<Tid> changed;
    std::ranges::set_difference(batch, visible(other(side), is_among(batch)),
                                std::back_inserter(changed));
    load(side, changed);
    if (side == ended) follow_updates(changed);
  });
}

void RowVersions::load(Side side, std::span<const Tid> tids) {
  for (size_t wanted = 8; !tids.empty();) {
    const std::span<const Tid> batch = tids.first(std::min(wanted, tids.size()));
    try {
      const int64_t bytes = load_batch(side, batch);
      tids = tids.subspan(batch.size());
      wanted =
          bytes < kBatchBytes / 4 ? wanted * 4 : std::max<size_t>(wanted * kBatchBytes / bytes, 1);
    } catch (const Oversized&) {
      if (side == made) throw;
      if (batch.size() == 1) throw giant_row();
      wanted = std::max<size_t>(batch.size() / 8, 1);
    }
  }
}

/// Returns the size of the rows as text.
int64_t RowVersions::load_batch(Side side, std::span<const Tid> tids) {
  // Of a row that this transaction made, cmax is not the number of a command. The server holds back
  // a giant row, which comes as a record of one field.
  const std::string sql = fmt::format(
      "SELECT CASE WHEN octet_length(r) <= {} THEN r ELSE '()' END AS r "
      "FROM (SELECT ROW(ctid, {}, {})::text AS r FROM {} {} OFFSET 0) versions",
      most_row_bytes(), side == made ? "cmin" : "CASE WHEN age(xmin) > 0 THEN cmax END",
      layout_.columns(layout_.all()), from_, is_among(tids));
  const int64_t before = context_.bytes;
  std::optional<TooLarge> excess;
  const auto keep = [&](const Texts& row) {
    if (row.size() == 1) excess = giant_row();
    if (excess) return;  // To throw would cancel the query, and so end the transaction.
    for (size_t i = 2; i < row.size(); ++i) context_.bytes += row[i] ? std::ssize(*row[i]) + 1 : 1;
    if (std::cmp_greater(context_.bytes, most_bytes())) {
      excess = {fmt::format("its rows come to more than {} MiB", most_bytes() >> 20)};
      return;
    }
    std::string packed = layout_.image(row, 2);
    const auto known = context_.at_hand.find(packed);
    const std::string_view image =
        known != context_.at_hand.end()
            ? *known
            : std::string_view(context_.images.emplace_back(std::move(packed)));
    found_[side][tids_in(row.text(0)).at(0)] = {image, row[1] ? row.number(1) : -1};
    fresh_[side].push_back(image);
  };
  if (side == ended) {
    for (Texts& row : context_.past.records(sql)) keep(std::exchange(row, {}));
  } else {
    context_.transaction.for_each_row(sql, {}, [&](const Texts& row) {
      if (!excess) keep(fields_in(row.text(0)));
    });
  }
  if (excess) throw TooLarge(*excess);
  return context_.bytes - before;
}

/// `currtid2` follows a row from any version to its latest.
void RowVersions::follow_updates(std::span<const Tid> tids) {
  if (tids.empty() || heap_.events.updated == 0 || !reads_heap_) return;
  const std::vector<Tid> latest =
      tids_in(context_.transaction
                  .query(fmt::format("SELECT array_agg(currtid2($1, tid)) FROM unnest({}) tid",
                                     tid_array(tids)),
                         {heap_.sql_name})[0]
                  .text(0));
  std::vector<Tid> unknown;
  for (size_t i = 0; i < tids.size(); ++i) {
    if (latest[i] != tids[i] && !found_[made].contains(latest[i])) unknown.push_back(latest[i]);
  }
  std::ranges::sort(unknown);
  load(made, unknown);
  for (size_t i = 0; i < tids.size(); ++i) {
    const auto successor = found_[made].find(latest[i]);
    if (successor == found_[made].end()) continue;
    Version& version = found_[ended].at(tids[i]);
    version.successor = latest[i];
    if (version.command >= 0 && version.command != successor->second.command) ++passing_inferred_;
  }
}

}  // namespace rowtalk::postgres

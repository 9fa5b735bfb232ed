#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>

#include "activity.hpp"
#include "changes.hpp"

namespace rowtalk::postgres {

/// A `ctid`: the page, and in the low 16 bits the place on it.
using Tid = uint64_t;

std::vector<Tid> tids_in(std::string_view text);
std::string tid_text(Tid tid);

/// Versions of rows that the transaction is known to have made or ended, as RETURNING tells.
struct Sightings {
  struct Tids {
    std::set<Tid> made;
    std::set<Tid> ended;
  };

  /// Each is a field that RETURNING gave.
  void add(std::string_view tableoid, std::string_view ctid, bool was_ended);

  std::map<Oid, Tids> by_heap;
  int64_t count = 0;
};

/// What a transaction has done to the rows of tables.
struct Trace {
  Trace() = default;
  Trace(Trace&&) = default;
  Trace& operator=(Trace&&) = default;

  Changes changes;                 ///< Exact and whole for each table that it has.
  std::map<Oid, Counts> untraced;  ///< The events in the other tables.
  std::string why_untraced;        ///< A clause. Empty if there are none.
  std::string hints;               ///< See Outline::hints.
  std::deque<std::string> images;  ///< What `changes` points into.
};

/// All of `activity` as untraced.
Trace tally(const Activity& activity, std::string why);

/// Finds the rows behind `activity`, which is all that has happened since `past`. It looks where
/// they are likely to be, and stops once it has as many as the statistics count; only failing that
/// does it read a whole table. What it finds is added to `sightings`. An image that `expected`
/// has too is borrowed from there.
Trace trace(Transaction& transaction, const Past& past, const Activity& activity, Layouts& layouts,
            Sightings& sightings, const Changes& expected = {});

}  // namespace rowtalk::postgres

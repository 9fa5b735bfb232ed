#include "changes/write_path.hpp"

#include <algorithm>
#include <thread>

#include "base/error.hpp"
#include "base/log.hpp"
#include "engines/readers_in_the_way.hpp"
#include "policy/roles.hpp"

namespace rowtalk {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kGlance(20);

/// How long reads get to themselves after an attempt that `took` so long and was held up by them.
Seconds pause_after(Seconds took) { return std::min(2 * took, Seconds(2)); }

void pause(Seconds time, const Cancellation& cancellation) {
  const Deadline end(time, &cancellation);
  while (!end.passed()) std::this_thread::sleep_for(kGlance);
}

}  // namespace

using State = ChangeEntry::State;

struct WritePath::Attempt {
  std::unique_ptr<Delta> stored;  // For an undo. The trial reads these two, so they come first.
  std::unique_ptr<Delta> inverse;
  std::unique_ptr<Trial> trial;
  Summary summary;
};

Verdict WritePath::preview(const Proposal& proposal, RowSink& rows,
                           const Cancellation& cancellation) {
  // Without the lock, another process could drop an old change's rows while they are being read.
  Journal::Lock lock(nullptr, nullptr);
  if (std::holds_alternative<Undo>(proposal.work)) {
    lock = journal_.lock(Deadline(options_.timeout, &cancellation));
    settle_locked(cancellation);
  }
  engine_.start_call(Deadline(options_.timeout, &cancellation));
  Attempt tried = attempt(proposal, rows);
  const bool asks = tried.summary.changes_anything && must_ask(proposal, tried.summary);
  tried.trial.reset();
  add_context(tried.summary, engine_);
  return {Verdict::Status::previewed, std::move(tried.summary), 0, asks};
}

Verdict WritePath::submit(const Proposal& proposal, std::optional<uint64_t> approved, RowSink& rows,
                          const Cancellation& cancellation) {
  Deadline deadline(options_.timeout, &cancellation);
  const Journal::Lock lock = journal_.lock(deadline);
  if (settle_locked(cancellation)) deadline = Deadline(options_.timeout, &cancellation);
  engine_.start_call(deadline);

  while (true) {
    const Clock::time_point start = Clock::now();
    Attempt tried = attempt(proposal, rows);
    Summary& summary = tried.summary;
    if (!summary.changes_anything) return {Verdict::Status::unchanged, std::move(summary)};
    const bool asks = approved ? *approved != summary.fingerprint : must_ask(proposal, summary);
    if (asks) {
      tried.trial.reset();
      add_context(summary, engine_);
      return {Verdict::Status::previewed, std::move(summary), 0, true};
    }
    if (const auto number = commit(proposal, tried, start, deadline)) {
      return {Verdict::Status::committed, std::move(summary), *number};
    }
    // The journal stays locked, so that only one change at a time gets in the way of reads.
    pause(pause_after(Clock::now() - start), cancellation);
    deadline.check();
  }
}

bool WritePath::must_ask(const Proposal& proposal, Summary& summary) {
  if (proposal.confirm_above && needs_approval(summary, *proposal.confirm_above, engine_))
    return true;
  return !options_.approved_in_advance && needs_approval(summary, options_.confirm_above, engine_);
}

WritePath::Attempt WritePath::attempt(const Proposal& proposal, RowSink& rows) {
  if (const auto* undo = std::get_if<Undo>(&proposal.work)) return attempt_undo(undo->change);
  Attempt tried{.trial = engine_.attempt(std::get<Write>(proposal.work), rows)};
  tried.summary = summarize(*tried.trial);
  for (const TableSummary& table : tried.summary.tables) {
    const std::string missing = missing_grant(grants_, table.name, table.counts);
    if (missing.empty()) continue;
    fail(ErrorKind::denied, "The role \"{}\" may not {}, which this change would do{}.",
         grants_.role, missing,
         table.cause == TableDelta::Cause::direct ? "" : " through a cascade or a trigger");
  }
  return tried;
}

WritePath::Attempt WritePath::attempt_undo(int64_t number) {
  const std::optional<ChangeEntry> entry = journal_.find(number);
  if (!entry) fail(ErrorKind::invalid, "There is no change {}. See list_changes.", number);
  check_may_undo(*entry);
  if (entry->undone_by != 0) {
    fail(ErrorKind::invalid, "Change {0} is already undone, by change {1}. To redo it, undo {1}.",
         number, entry->undone_by);
  }
  Attempt tried{journal_.delta_of(number)};
  if (!tried.stored) {
    fail(ErrorKind::invalid, "Change {} cannot be undone: {}.", number, entry->why_not_undoable);
  }
  tried.inverse = std::make_unique<InverseDelta>(*tried.stored);
  try {
    tried.trial = engine_.attempt(*tried.inverse);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::conflict) throw;
    fail(ErrorKind::conflict,
         "Change {0} cannot be undone without harming later work: {1}. Undo or reverse that work "
         "first. The old data is kept as change {0} in the journal {2}.",
         number, error.what(), journal_.file().string());
  }
  tried.summary = summarize(*tried.trial);
  tried.summary.changes_anything = true;  // Even if only bookkeeping goes back.
  return tried;
}

/// A role may undo what it could have done itself, and redo what it could have undone.
void WritePath::check_may_undo(const ChangeEntry& entry) {
  const auto refuse = [&](std::string_view why) {
    fail(ErrorKind::denied, "The role \"{}\" may not undo change {}: {}.", grants_.role,
         entry.number, why);
  };
  if (!entry.effect.schema.empty() && !grants_.change_schema) refuse("it changed the schema");
  const bool is_own = entry.origin.role == grants_.role;
  if (entry.effect.changed.empty() && !grants_.write_sql) refuse("it is not a change to rows");
  for (auto [table, counts] : entry.effect.changed) {
    std::string missing = missing_grant(grants_, table, counts);
    std::swap(counts.inserted, counts.deleted);
    if (entry.undoes != 0 && missing_grant(grants_, table, counts).empty()) missing.clear();
    if (!missing.empty()) refuse("it may not " + missing);
    if (is_own || grants_.reads_everything()) continue;
    const Table* seen = engine_.catalog().find(table);
    if (seen == nullptr || !seen->readable || !seen->hidden_columns.empty()) {
      refuse("another role made it, and it may have changed what this one cannot read");
    }
  }
}

/// The journal is written first and durably, so that no commit goes unrecorded. No atomic commit
/// spans two files in WAL mode; instead an entry that is left pending is settled later.
std::optional<int64_t> WritePath::commit(const Proposal& proposal, Attempt& attempt,
                                         Clock::time_point start, const Deadline& deadline) {
  const auto* undo = std::get_if<Undo>(&proposal.work);
  const std::string receipt = attempt.trial->receipt();
  deadline.check();
  const int64_t number = journal_.begin({.origin = proposal.origin,
                                         .effect = attempt.summary.effect(),
                                         .undoes = undo != nullptr ? undo->change : 0,
                                         .why_not_undoable = attempt.summary.why_not_undoable,
                                         .receipt = receipt},
                                        *attempt.trial);
  try {
    attempt.trial->commit();
  } catch (const Error& error) {
    attempt.trial.reset();
    const Seconds took = Clock::now() - start;
    const bool has_time_for_another = deadline.remaining() > pause_after(took) + 2 * took;
    if (dynamic_cast<const ReadersInTheWay*>(&error) != nullptr && has_time_for_another) {
      journal_.withdraw(number);
      return std::nullopt;
    }
    // A cancellation ends a file's wait for its lock, but tells nothing of what a server did.
    if (error.kind() == ErrorKind::failed && (!deadline.cancelled() || !receipt.empty())) {
      throw CommitInDoubt(fmt::format(
          "{} This happened during the commit, so it is not known whether the change was made. Do "
          "not repeat it: list_changes will show whether it went through.",
          error.what()));
    }
    journal_.abandon(number, error.what());
    throw;
  }
  try {
    journal_.finish(number, State::done);
  } catch (const Error& error) {
    log::warn(error.what());  // The change stands, and its entry will be settled.
  }
  return number;
}

void WritePath::record(const AttemptEntry& attempt) noexcept {
  try {
    journal_.record(attempt);
  } catch (const std::exception& error) {
    log::warn(error.what());
  }
}

void WritePath::settle(const Cancellation& cancellation) {
  // An entry that is pending under another's lock is being committed. Wait for that entry and not
  // for the lock, which a change that waits for reads, or a run of changes, holds for much longer.
  const int64_t number = journal_.pending();
  const Deadline deadline(options_.timeout, &cancellation);
  Journal::Lock lock(nullptr, nullptr);
  while (!lock) {
    if (number == 0 || journal_.pending() != number) return;
    try {
      lock = journal_.lock(Deadline(kGlance, &cancellation));
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::busy || deadline.passed()) throw;
    }
  }
  settle_locked(cancellation);
}

bool WritePath::settle_locked(const Cancellation& cancellation) {
  const int64_t number = journal_.pending();
  if (number == 0) return false;
  // No time limit: a change that just fitted in one must not block every later write.
  engine_.start_call(Deadline::never(&cancellation));
  Fate fate = engine_.fate(journal_.find(number)->receipt);
  if (fate == Fate::unknown) fate = fate_by_looking(number);
  if (fate == Fate::rolled_back) {
    journal_.abandon(number, "It was cut off before the commit.");
  } else {
    journal_.finish(number, fate == Fate::committed ? State::done : State::unknown);
  }
  return true;
}

Fate WritePath::fate_by_looking(int64_t number) {
  const std::unique_ptr<Delta> delta = journal_.delta_of(number);
  const bool as_after = delta && applies(InverseDelta(*delta));
  const bool as_before = delta && applies(*delta);
  if (as_after == as_before) return Fate::unknown;
  return as_after ? Fate::committed : Fate::rolled_back;
}

/// Whether the database is exactly as `delta` has it before.
bool WritePath::applies(const Delta& delta) {
  const auto digest = [](const Delta& rows) {
    size_t sum = 0;
    rows.for_each_row(
        [&](const RowDelta& row) { sum += std::hash<std::string_view>()(row.after); });
    return sum;
  };
  try {
    return digest(*engine_.attempt(delta)) == digest(delta);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::conflict) throw;
    return false;
  }
}

}  // namespace rowtalk

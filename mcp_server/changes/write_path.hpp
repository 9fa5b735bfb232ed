#pragma once

#include <chrono>
#include <optional>
#include <variant>
#include <vector>

#include "base/error.hpp"
#include "changes/journal.hpp"
#include "changes/summary.hpp"
#include "engines/engine.hpp"

namespace rowtalk {

struct Undo {
  int64_t change;
};

/// A change that someone wants made.
struct Proposal {
  Origin origin;
  std::variant<Write, Undo> work;
  /// The client's own threshold. It can add a question, and never take one away.
  std::optional<int64_t> confirm_above;
};

struct Verdict {
  enum class Status {
    committed,
    unchanged,  ///< It would change nothing, and so was not committed.
    previewed,  ///< It was rolled back, and `summary` is ready to be shown.
  };

  Status status;
  Summary summary;
  int64_t change = 0;           ///< Its number, once committed.
  bool needs_approval = false;  ///< Of one that was previewed.
};

/// The one failure after which the database may have changed.
class CommitInDoubt : public Error {
 public:
  explicit CommitInDoubt(const std::string& message) : Error(ErrorKind::failed, message) {}
};

/// The only way by which a database is changed: try, check, preview, journal, commit. Every step
/// ends with no lock held. Any Error but CommitInDoubt means that nothing was changed.
class WritePath {
 public:
  struct Options {
    int64_t confirm_above;
    bool approved_in_advance;
    Seconds timeout;
  };

  WritePath(Engine& engine, Journal& journal, const Grants& grants, Options options)
      : engine_(engine), journal_(journal), grants_(grants), options_(options) {}

  /// Runs the proposal and rolls it back.
  Verdict preview(const Proposal& proposal, RowSink& rows, const Cancellation& cancellation);

  /// Commits the proposal, or only previews it if it needs approval. `approved` is the fingerprint
  /// of the preview that a person said yes to; if the change no longer matches, they are to be
  /// asked again.
  Verdict submit(const Proposal& proposal, std::optional<uint64_t> approved, RowSink& rows,
                 const Cancellation& cancellation);

  /// Notes a request that was stopped. Never throws: nothing depends on it.
  void record(const AttemptEntry& attempt) noexcept;

  /// Finds out what became of a change whose commit was cut off, so that the journal can be
  /// believed.
  void settle(const Cancellation& cancellation);

 private:
  struct Attempt;

  bool must_ask(const Proposal& proposal, Summary& summary);
  Attempt attempt(const Proposal& proposal, RowSink& rows);
  Attempt attempt_undo(int64_t number);
  void check_may_undo(const ChangeEntry& entry);
  /// Nothing if reads were in the way, and there is time to repeat what began at `start`.
  std::optional<int64_t> commit(const Proposal& proposal, Attempt& attempt,
                                std::chrono::steady_clock::time_point start,
                                const Deadline& deadline);
  /// False if there was nothing to settle.
  bool settle_locked(const Cancellation& cancellation);
  Fate fate_by_looking(int64_t number);
  bool applies(const Delta& delta);

  Engine& engine_;
  Journal& journal_;
  const Grants& grants_;
  Options options_;
};

}  // namespace rowtalk

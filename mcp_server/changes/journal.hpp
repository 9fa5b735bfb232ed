#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/deadline.hpp"
#include "changes/effect.hpp"
#include "engines/delta.hpp"

namespace rowtalk {

/// Who asked for what.
struct Origin {
  std::string role;
  std::string host;
  std::string tool;
  std::string sql;
};

/// A change that was committed, or is about to be.
struct ChangeEntry {
  enum class State {
    pending,  ///< Its commit is under way, or was cut off and nobody has looked since.
    done,
    unknown,  ///< Its commit was cut off, and the database does not show how it ended.
  };

  int64_t number = 0;
  State state = State::pending;
  std::string time;  ///< In UTC, as ISO 8601.
  Origin origin;
  Effect effect;
  int64_t undoes = 0;  ///< The change that it is the undo of, if any.
  int64_t undone_by = 0;
  std::string why_not_undoable;
  std::string receipt;  ///< See Trial::receipt.
};

/// A request that was stopped, and changed nothing.
struct AttemptEntry {
  std::string time;
  Origin origin;
  Effect effect;        ///< What it would have done, if that is known.
  std::string outcome;  ///< "declined", "refused" or "interrupted".
  std::string reason;
};

/// The audit log and the undo data of one database, in an owner-only SQLite file that any number
/// of processes share. See docs/journal.md. Nothing is created until something is written.
/// Failures are thrown as an Error that names the file.
class Journal {
 public:
  /// The oldest entries go when one of these is passed.
  struct Retention {
    int64_t changes = 100'000;
    int64_t attempts = 10'000;
    int64_t undo_bytes = int64_t{1} << 30;
  };

  /// The right to write changes. Whoever holds it knows that a pending entry has lost its owner.
  using Lock = std::unique_ptr<Journal, void (*)(Journal*)>;

  /// `location` is the real path or address of the database.
  Journal(const std::filesystem::path& state_folder, std::string location, Retention retention);
  ~Journal();

  const std::filesystem::path& file() const { return file_; }

  /// Waits for other processes. Throws `busy` if the deadline passes first.
  [[nodiscard]] Lock lock(const Deadline& deadline);

  // These four need the lock.

  /// Durably records a change as pending, with `delta` unless it cannot be undone, and returns its
  /// number. The number, state and time of `entry` are ignored.
  int64_t begin(const ChangeEntry& entry, const Delta& delta);
  void finish(int64_t number, ChangeEntry::State state);
  /// Turns a pending change that was never committed into an interrupted attempt.
  void abandon(int64_t number, const std::string& reason);
  /// Removes such a change without a trace, as it is about to be tried again.
  void withdraw(int64_t number);

  /// The time of `attempt` is ignored.
  void record(const AttemptEntry& attempt);

  std::optional<ChangeEntry> find(int64_t number);

  /// The number of the pending change, or 0. Only the newest can be pending.
  int64_t pending();

  /// Null if the change was not undoable, or its data has been dropped.
  std::unique_ptr<Delta> delta_of(int64_t number);

  // These go from newest to oldest, until `visit` returns false.
  void for_each_change(int64_t below, const std::function<bool(ChangeEntry)>& visit);
  void for_each_attempt(const std::function<bool(AttemptEntry)>& visit);

 private:
  class Store;

  /// Runs `work` on the open file. Unless `create`, a missing file gives an empty result instead.
  template <typename Work>
  auto with_store(bool create, const Work& work);
  static int64_t write_delta(Store& store, int64_t number, const Delta& delta);
  static void remove_pending(Store& store, int64_t number);
  void drop_old(Store& store, int64_t newest, int64_t bytes_so_far) const;

  std::filesystem::path file_;
  std::string location_;
  Retention retention_;
  std::unique_ptr<Store> store_;
};

}  // namespace rowtalk

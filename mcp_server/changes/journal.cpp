#include "changes/journal.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "delta_codec.hpp"
#include "engines/packing.hpp"
#include "journal_store.hpp"

namespace rowtalk {
namespace {

using State = ChangeEntry::State;

constexpr size_t kPartBytes = 256 << 10;
constexpr size_t kMaxSqlBytes = 16 << 10;
constexpr size_t kMaxNameBytes = 200;
constexpr std::array kStateNames = {"pending", "done", "unknown"};

/// The id of the first part of a change's delta. The other parts follow it.
int64_t first_part(int64_t number) { return number << 16; }

/// A readable stem and the hash of the location. Journals are found by it, so it is fixed.
std::string file_name_for(const std::string& location) {
  std::string stem = std::filesystem::path(location).stem().string().substr(0, 40);
  for (char& letter : stem) letter = std::isalnum(static_cast<uint8_t>(letter)) != 0 ? letter : '_';
  return fmt::format("{}-{:016x}.db", stem, lasting_hash(location));
}

std::string encoded(const Effect& effect) {
  Json object;
  add_effect(object, effect);
  return dump(object);
}

Origin origin_in(SQLite::Statement& row) {
  return {row.getColumn("role"), row.getColumn("host"), row.getColumn("tool"),
          row.getColumn("sql")};
}

Effect effect_of(SQLite::Statement& row) {
  return effect_in(parse_json(row.getColumn("effect").getString()));
}

std::string_view bytes_of(const SQLite::Column& column) {
  const auto* data = static_cast<const char*>(column.getBlob());
  return {data, static_cast<size_t>(column.getBytes())};
}

class StoredDelta : public Delta {
 public:
  /// Calls its argument with each part, in order.
  using Parts = std::function<void(const std::function<void(std::string_view)>&)>;

  StoredDelta(Outline outline, Parts parts)
      : outline_(std::move(outline)), parts_(std::move(parts)) {}

  const Outline& outline() const override { return outline_; }

  void for_each_row(const Visitor& visit) const override {
    parts_([&](std::string_view packed) {
      while (!packed.empty()) {
        const RowDelta row = decode_row(packed);
        if (row.table >= outline_.tables.size()) throw SQLite::Exception("its data is damaged");
        visit(row);
      }
    });
  }

 private:
  Outline outline_;
  Parts parts_;
};

}  // namespace

Journal::Journal(const std::filesystem::path& state_folder, std::string location,
                 Retention retention)
    : file_(state_folder / "journals" / file_name_for(location)),
      location_(std::move(location)),
      retention_(retention) {}

Journal::~Journal() = default;

template <typename Work>
auto Journal::with_store(bool create, const Work& work) {
  using Result = decltype(work(*store_));
  try {
    std::error_code absent;
    if (!store_ && !create && !std::filesystem::exists(file_, absent)) return Result();
    if (!store_) store_ = std::make_unique<Store>(file_, location_);
    return work(*store_);
  } catch (const SQLite::Exception& error) {
    fail(ErrorKind::failed,
         "Cannot use the journal {}: {}. Check that folder and its disk, or give another "
         "--state-dir.",
         file_.string(), error.what());
  }
}

Journal::Lock Journal::lock(const Deadline& deadline) {
  // Entries written to a file that has been deleted would be lost without a word.
  if (std::error_code absent; !std::filesystem::exists(file_, absent)) store_.reset();
  with_store(true, [&](Store& store) { store.lock(deadline); });
  return {this, [](Journal* journal) { journal->store_->unlock(); }};
}

int64_t Journal::begin(const ChangeEntry& entry, const Delta& delta) {
  return with_store(true, [&](Store& store) {
    int64_t number = 0;
    store.transact(true, [&] {
      number = store.number("SELECT max(number) FROM changes") + 1;
      const int64_t bytes_before =
          store.number("SELECT bytes_before + bytes FROM changes WHERE number = ?", number - 1);
      const int64_t bytes = entry.why_not_undoable.empty() ? write_delta(store, number, delta) : 0;
      const auto& [role, host, tool, sql] = entry.origin;
      store.run(
          "INSERT INTO changes (number, state, role, host, tool, sql, effect, undoes, "
          "why_not_undoable, bytes_before, bytes, receipt) "
          "VALUES (?, 'pending', ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
          number, role, abbreviate(host, kMaxNameBytes), tool, abbreviate(sql, kMaxSqlBytes),
          encoded(entry.effect), entry.undoes, entry.why_not_undoable, bytes_before, bytes,
          entry.receipt);
      drop_old(store, number, bytes_before + bytes);
    });
    return number;
  });
}

int64_t Journal::write_delta(Store& store, int64_t number, const Delta& delta) {
  int64_t id = first_part(number);
  int64_t bytes = 0;
  std::string part;
  const auto flush = [&] {
    if (part.empty()) return;
    const Store::Rows insert = store.query("INSERT INTO deltas VALUES (?, ?)", id++);
    insert->bindNoCopy(2, static_cast<const void*>(part.data()), static_cast<int>(part.size()));
    insert->exec();
    bytes += std::ssize(part);
    part.clear();
  };
  encode(part, delta.outline());
  flush();
  delta.for_each_row([&](const RowDelta& row) {
    encode(part, row);
    if (part.size() >= kPartBytes) flush();
  });
  flush();
  return bytes;
}

void Journal::drop_old(Store& store, int64_t newest, int64_t bytes_so_far) const {
  const int64_t last_dropped = newest - retention_.changes;
  if (last_dropped > 0) {
    store.run("DELETE FROM changes WHERE number <= ?", last_dropped);
    store.run("DELETE FROM deltas WHERE id < ?", first_part(last_dropped + 1));
  }
  while (true) {
    const int64_t oldest = store.number("SELECT min(id) >> 16 FROM deltas");
    const int64_t start = store.number("SELECT bytes_before FROM changes WHERE number = ?", oldest);
    if (oldest == 0 || oldest == newest || bytes_so_far - start <= retention_.undo_bytes) return;
    store.run("DELETE FROM deltas WHERE id < ?", first_part(oldest + 1));
    store.run("UPDATE changes SET why_not_undoable = ? WHERE number = ?",
              "its old rows have been dropped to keep the journal within its size", oldest);
  }
}

void Journal::finish(int64_t number, State state) {
  with_store(true, [&](Store& store) {
    // Not durable: if this is lost, the entry is pending again, and is settled by looking.
    store.transact(false, [&] {
      store.run("UPDATE changes SET state = ? WHERE number = ?",
                kStateNames.at(static_cast<size_t>(state)), number);
      // To undo an undo puts the first change back in force, and so on down the chain.
      bool undone = true;
      for (int64_t later = number; state == State::done; undone = !undone) {
        const int64_t earlier = store.number("SELECT undoes FROM changes WHERE number = ?", later);
        if (earlier == 0) break;
        store.run("UPDATE changes SET undone_by = ? WHERE number = ?", undone ? later : 0, earlier);
        later = earlier;
      }
    });
  });
}

void Journal::abandon(int64_t number, const std::string& reason) {
  with_store(true, [&](Store& store) {
    store.transact(false, [&] {
      store.run(
          "INSERT INTO attempts (time, role, host, tool, sql, effect, outcome, reason) SELECT "
          "time, "
          "role, host, tool, sql, effect, 'interrupted', ? FROM changes WHERE number = ?",
          reason, number);
      remove_pending(store, number);
    });
  });
}

void Journal::withdraw(int64_t number) {
  with_store(true,
             [&](Store& store) { store.transact(false, [&] { remove_pending(store, number); }); });
}

/// Nobody was told its number, so the next change may have it.
void Journal::remove_pending(Store& store, int64_t number) {
  store.run("DELETE FROM changes WHERE number = ?", number);
  store.run("DELETE FROM deltas WHERE id >= ?", first_part(number));
}

void Journal::record(const AttemptEntry& attempt) {
  with_store(true, [&](Store& store) {
    store.transact(false, [&] {
      const auto& [role, host, tool, sql] = attempt.origin;
      store.run(
          "INSERT INTO attempts (role, host, tool, sql, effect, outcome, reason) "
          "VALUES (?, ?, ?, ?, ?, ?, ?)",
          role, abbreviate(host, kMaxNameBytes), tool, abbreviate(sql, kMaxSqlBytes),
          encoded(attempt.effect), attempt.outcome, attempt.reason);
      store.run("DELETE FROM attempts WHERE id <= (SELECT max(id) FROM attempts) - ?",
                retention_.attempts);
    });
  });
}

std::optional<ChangeEntry> Journal::find(int64_t number) {
  std::optional<ChangeEntry> found;
  for_each_change(number + 1, [&](ChangeEntry entry) {
    if (entry.number == number) found = std::move(entry);
    return false;
  });
  return found;
}

int64_t Journal::pending() {
  return with_store(false, [](Store& store) {
    return store.number(
        "SELECT number * (state = 'pending') FROM changes ORDER BY number DESC LIMIT 1");
  });
}

std::unique_ptr<Delta> Journal::delta_of(int64_t number) {
  const auto parts = [this, number](const std::function<void(std::string_view)>& visit) {
    with_store(true, [&](Store& store) {
      const Store::Rows rows =
          store.query("SELECT data FROM deltas WHERE id > ? AND id < ? ORDER BY id",
                      first_part(number), first_part(number + 1));
      while (rows->executeStep()) visit(bytes_of(rows->getColumn(0)));
    });
  };
  return with_store(false, [&](Store& store) -> std::unique_ptr<Delta> {
    const Store::Rows row = store.query("SELECT data FROM deltas WHERE id = ?", first_part(number));
    if (!row->executeStep()) return nullptr;
    std::string_view packed = bytes_of(row->getColumn(0));
    return std::make_unique<StoredDelta>(decode_outline(packed), parts);
  });
}

void Journal::for_each_change(int64_t below, const std::function<bool(ChangeEntry)>& visit) {
  with_store(false, [&](Store& store) {
    const Store::Rows rows =
        store.query("SELECT * FROM changes WHERE number < ? ORDER BY number DESC", below);
    while (rows->executeStep()) {
      SQLite::Statement& row = *rows;
      const std::string state = row.getColumn("state");
      if (!visit({row.getColumn("number").getInt64(),
                  static_cast<State>(std::ranges::find(kStateNames, state) - kStateNames.begin()),
                  row.getColumn("time"), origin_in(row), effect_of(row),
                  row.getColumn("undoes").getInt64(), row.getColumn("undone_by").getInt64(),
                  row.getColumn("why_not_undoable"), row.getColumn("receipt")})) {
        return;
      }
    }
  });
}

void Journal::for_each_attempt(const std::function<bool(AttemptEntry)>& visit) {
  with_store(false, [&](Store& store) {
    const Store::Rows rows = store.query("SELECT * FROM attempts ORDER BY id DESC");
    while (rows->executeStep()) {
      SQLite::Statement& row = *rows;
      if (!visit({row.getColumn("time"), origin_in(row), effect_of(row), row.getColumn("outcome"),
                  row.getColumn("reason")})) {
        return;
      }
    }
  });
}

}  // namespace rowtalk

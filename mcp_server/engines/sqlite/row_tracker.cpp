#include "row_tracker.hpp"

#include <cmath>

#include <sqlite3.h>

#include "engines/packing.hpp"

namespace rowtalk::sqlite {

RowTracker::RowTracker(Connection& writer, Schema& committed)
    : writer_(writer), committed_(committed) {
  sqlite3_preupdate_hook(
      writer.handle(),
      [](void* self, sqlite3* /*handle*/, int operation, const char* database, const char* table,
         sqlite3_int64 old_rowid, sqlite3_int64 new_rowid) {
        auto* tracker = static_cast<RowTracker*>(self);
        if (std::string_view(database) != "main" || tracker->failure_) return;
        try {
          tracker->record(operation, table, old_rowid, new_rowid);
        } catch (...) {  // An exception may not pass through SQLite.
          tracker->failure_ = std::current_exception();
        }
      },
      this);
}

RowTracker::~RowTracker() { sqlite3_preupdate_hook(writer_.handle(), nullptr, nullptr); }

const std::list<TouchedTable>& RowTracker::tables() const {
  if (failure_) std::rethrow_exception(failure_);
  return tables_;
}

void RowTracker::record(int operation, const char* name, int64_t old_rowid, int64_t new_rowid) {
  if (is_reserved(name)) return;
  TouchedTable& table = table_named(name);
  const bool inserts = operation == SQLITE_INSERT;
  // A write into a blob, as FTS5 makes, is reported as a delete although the row stays.
  const bool deletes =
      operation == SQLITE_DELETE && sqlite3_preupdate_blobwrite(writer_.handle()) < 0;
  ++(inserts ? table.events.inserted : deletes ? table.events.deleted : table.events.updated);
  if (sqlite3_preupdate_depth(writer_.handle()) == 0) table.touched_directly = true;
  if (!table.keys_known || overflowed()) return;
  follow(table, inserts ? "" : key_from_hook(table, true, old_rowid),
         deletes ? "" : key_from_hook(table, false, new_rowid));
}

TouchedTable& RowTracker::table_named(const char* name) {
  if (const auto known = by_name_.find(name); known != by_name_.end()) return *known->second;
  const Layout* layout = committed_.layout(name);
  TouchedTable& table = tables_.emplace_back(TouchedTable{name, layout});
  table.keys_known = layout != nullptr && layout->hook_knows_key;
  by_name_[table.name] = &table;
  return table;
}

std::string RowTracker::key_from_hook(TouchedTable& table, bool old, int64_t rowid) const {
  std::string key;
  if (!table.layout->without_rowid) {
    pack(key, Cell::of_integer(rowid));
    return key;
  }
  for (const Layout::KeyPart& part : table.layout->key) {
    sqlite3_value* value = nullptr;
    const auto read = old ? sqlite3_preupdate_old : sqlite3_preupdate_new;
    Cell cell = read(writer_.handle(), part.cid, &value) == SQLITE_OK ? cell_of(value) : Cell();
    // SQLite 3.40 may hand over an integer as a real, which is exact only below 2^53.
    const bool is_real = cell.type == ValueType::real;
    if (cell.is_null() || (is_real && std::abs(cell.real) >= 0x1p53)) {
      table.keys_known = false;
    } else if (is_real && cell.real == std::trunc(cell.real)) {
      cell = Cell::of_integer(static_cast<int64_t>(cell.real));
    }
    pack(key, cell);
  }
  return key;
}

void RowTracker::follow(TouchedTable& table, const std::string& old_key,
                        const std::string& new_key) {
  const auto known = table.row_by_key.extract(old_key);
  const size_t index = known ? known.mapped() : table.rows.size();
  if (!known) {
    table.rows.push_back({old_key});
    ++row_count_;
  }
  table.rows[index].last_key = new_key;
  if (!new_key.empty()) table.row_by_key[new_key] = index;
}

}  // namespace rowtalk::sqlite

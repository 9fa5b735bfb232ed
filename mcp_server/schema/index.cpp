#include "index.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "index_file.hpp"
#include "words.hpp"

namespace rowtalk {
namespace {

constexpr Seconds kTimeForCall{2.5};
constexpr Seconds kTimeForNewTables{2};
constexpr Seconds kTimeForStaleTables{0.08};
constexpr Seconds kTimeForTable{0.25};

/// The more tables there are, the less each gets, so that the whole index stays bounded.
ProfileLimits limits_for(size_t tables) {
  constexpr size_t kRowsInAll = 2'000'000;
  constexpr size_t kValueBytesInAll = 24 << 20;
  return {static_cast<int64_t>(std::clamp<size_t>(kRowsInAll / tables, 200, 10'000)),
          std::min<size_t>(kValueBytesInAll / tables, 2 << 20), kTimeForTable};
}

IndexedTable outline_of(const Table& table) {
  IndexedTable outline{table.name, table.column_names()};
  if (table.primary_key.size() == 1) outline.key = table.primary_key[0];
  for (const ForeignKey& key : table.foreign_keys) {
    outline.parents.push_back(key.parent);
    outline.referring.insert(outline.referring.end(), key.columns.begin(), key.columns.end());
  }
  std::string remarks = table.comment;
  for (const Column& column : table.columns) {
    remarks += fmt::format(" {} {}", column.comment, join(column.labels, " "));
  }
  outline.remarks = search_key(remarks);
  outline.has_profile = table.kind == Table::Kind::table && table.readable && table.problem.empty();
  return outline;
}

}  // namespace

SchemaIndex::SchemaIndex(Engine& engine, const Grants& grants, std::filesystem::path state_folder)
    : engine_(engine), grants_(grants), state_folder_(std::move(state_folder)) {}

std::filesystem::path SchemaIndex::file() const {
  return index_file_for(state_folder_, engine_.location(), grants_);
}

bool SchemaIndex::open(const Deadline& call) {
  Versions now = engine_.versions();
  const bool is_new = now.schema != versions_.schema;
  if (is_new) {
    versions_ = {};  // So that a failure here leaves it to be done again.
    tables_ = load_index(file(), now.schema);
    if (tables_.empty()) list_tables();
    places_.clear();
    for (size_t i = 0; i < tables_.size(); ++i) places_.emplace(key_of(tables_[i].name), i);
  }
  versions_ = std::move(now);
  call_ = call;
  allowance_ = Deadline(std::min(kTimeForCall, call.remaining() / 2));
  return is_new;
}

void SchemaIndex::list_tables() {
  Catalog& catalog = engine_.catalog();
  for (const std::string& name : catalog.names())
    tables_.push_back(outline_of(*catalog.find(name)));
  unsaved_ = true;
}

std::string SchemaIndex::key_of(std::string_view name) const {
  return engine_.traits().cased_names ? std::string(name) : ascii_lower(name);
}

std::optional<size_t> SchemaIndex::place_of(std::string_view name) const {
  const auto found = places_.find(key_of(name));
  return found == places_.end() ? std::nullopt : std::optional(found->second);
}

bool SchemaIndex::is_fresh(size_t table) const {
  return !tables_[table].has_profile || tables_[table].data_version == versions_.data;
}

bool SchemaIndex::is_all_fresh() const {
  for (size_t table = 0; table < tables_.size(); ++table) {
    if (!is_fresh(table)) return false;
  }
  return true;
}

const Profile* SchemaIndex::fresh_profile(size_t table) {
  IndexedTable& entry = tables_[table];
  if (is_fresh(table)) return entry.has_profile ? &entry.profile : nullptr;
  call_.check();
  const Table* found = allowance_.passed() ? nullptr : engine_.catalog().find(entry.name);
  if (found == nullptr) return nullptr;
  try {
    entry.profile = profile_of(engine_, Table(*found), limits_for(tables_.size()));
  } catch (const Error& error) {
    call_.check();
    if (error.kind() == ErrorKind::busy) throw;
    log::debug(error.what());  // As from a generated column that fails. The rest is still of use.
    entry.profile = {};
  }
  entry.data_version = versions_.data;
  unsaved_ = true;
  return &entry.profile;
}

void SchemaIndex::catch_up() {
  // Part of the allowance is kept for the tables that are then shown.
  const Deadline for_new(allowance_.remaining() * (kTimeForNewTables / kTimeForCall));
  for (size_t table = 0; table < tables_.size() && !for_new.passed(); ++table) {
    if (tables_[table].data_version.empty()) fresh_profile(table);
  }
  const Deadline for_stale(kTimeForStaleTables);
  for (size_t left = tables_.size(); left > 0 && !for_stale.passed(); --left) {
    next_stale_ = (next_stale_ + 1) % tables_.size();
    fresh_profile(next_stale_);
  }
}

void SchemaIndex::note_change(std::string_view table) {
  if (versions_.schema.empty()) return;
  if (const auto place = place_of(table)) tables_[*place].data_version.clear();
}

void SchemaIndex::save() {
  if (std::exchange(unsaved_, false)) save_index(file(), versions_.schema, tables_);
}

}  // namespace rowtalk

#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "engines/engine.hpp"
#include "profile.hpp"

namespace rowtalk {

/// What search needs of one table, so that it need not ask the catalog about thousands.
struct IndexedTable {
  std::string name;
  std::vector<std::string> columns;
  std::string key;                     ///< Its primary key, if that is one column.
  std::vector<std::string> parents;    ///< The tables that its foreign keys refer to.
  std::vector<std::string> referring;  ///< The columns of those keys.
  /// Not so for a view, which may be slow and whose joins make one row's value look like many's.
  bool has_profile = false;
  std::string remarks;       ///< The search key of its comments and the labels of its enums.
  std::string data_version;  ///< When `profile` was taken; "" if it has not been.
  Profile profile;
};

/// The tables that a role can see, and their profiles. Does nothing until `open`.
///
/// A profile that was taken before the data last changed is stale. It may still say where to look,
/// but nothing of it may be shown.
class SchemaIndex {
 public:
  SchemaIndex(Engine& engine, const Grants& grants, std::filesystem::path state_folder);

  /// Finds out what has changed, and starts the time that profiling may take in this call. True if
  /// `tables` is a new list.
  bool open(const Deadline& call);

  const std::vector<IndexedTable>& tables() const { return tables_; }
  std::optional<size_t> place_of(std::string_view name) const;

  bool is_fresh(size_t table) const;
  bool is_all_fresh() const;

  /// The profile of a table as it is now. Null if it has none, or the time for profiling is spent.
  const Profile* fresh_profile(size_t table);

  /// Profiles the tables that need it, for as long as a call can spare.
  void catch_up();

  /// Puts a table first in line for `catch_up`. Costs nothing if the index is not in use.
  void note_change(std::string_view table);

  /// Stores what was learnt for other processes. A failure is only logged.
  void save();

 private:
  void list_tables();
  std::string key_of(std::string_view name) const;
  std::filesystem::path file() const;

  Engine& engine_;
  const Grants& grants_;
  std::filesystem::path state_folder_;
  Versions versions_;
  std::vector<IndexedTable> tables_;
  std::unordered_map<std::string, size_t> places_;  ///< By `key_of`.
  Deadline call_ = Deadline::never();
  Deadline allowance_ = Deadline::never();
  size_t next_stale_ = 0;  ///< Stale tables take turns, so that a busy database starves none.
  bool unsaved_ = false;
};

}  // namespace rowtalk

#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace rowtalk {

/// Some tables by name, or all of them.
struct TableSet {
  bool all = false;
  std::vector<std::string> names;
  bool cased = false;  ///< Names that differ in case are different tables.

  bool empty() const { return !all && names.empty(); }
  bool contains(std::string_view table) const;
};

/// What a role may do in one database. What is not granted is denied.
struct Grants {
  std::string role;
  TableSet read;
  TableSet insert;
  TableSet update;
  TableSet remove;
  std::map<std::string, std::vector<std::string>> hidden;  ///< Columns, by table.
  bool write_sql = false;                                  ///< May send SQL that writes.
  bool change_schema = false;

  bool reads_everything() const { return read.all && hidden.empty(); }
};

}  // namespace rowtalk

#pragma once

#include <string>
#include <vector>

#include "dice.hpp"

namespace rowtalk::test {

/// Makes up a schema full of SQLite's awkward corners, and writes to it. All follows from the seed.
class RandomDatabase : private Dice {
 public:
  explicit RandomDatabase(unsigned seed);

  /// Creates and fills the tables.
  const std::string& setup() const { return setup_; }

  /// One or a few statements. They may well break a constraint.
  std::string write();

 private:
  std::string create_table(const std::string& name, bool may_be_child);
  std::string extras_for(const std::string& name);
  std::string insert(const std::string& table, const std::string& on_conflict);
  std::string row_change(const std::string& table);
  std::string schema_change(const std::string& table);
  std::string value();
  std::string condition();

  std::vector<std::string> tables_;
  std::string setup_;
};

}  // namespace rowtalk::test

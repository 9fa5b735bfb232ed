#pragma once

#include <string>
#include <vector>

#include "../dice.hpp"

namespace rowtalk::test {

/// Makes up a schema full of PostgreSQL's awkward corners, and writes to it.
class RandomSchema : private Dice {
 public:
  explicit RandomSchema(unsigned seed);

  /// Creates and fills the tables.
  const std::string& setup() const { return setup_; }

  /// One or a few statements. They may well break a constraint.
  std::string write();

 private:
  void add_table(const std::string& name);
  std::string reference(const std::string& parent);
  std::string row();
  std::string insert(const std::string& table);
  std::string assignment();
  std::string condition();
  std::string statement();

  std::vector<std::string> tables_;
  std::string setup_;
};

}  // namespace rowtalk::test

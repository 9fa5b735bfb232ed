#pragma once

#include <random>
#include <string>
#include <vector>

namespace rowtalk::test {

/// The choices of a generator, all of which follow from its seed.
class Dice {
 protected:
  explicit Dice(unsigned seed) : random_(seed) {}

  bool one_in(unsigned n) { return random_() % n == 0; }
  std::string pick(const std::vector<std::string>& choices) {
    return choices[random_() % choices.size()];
  }

  std::mt19937 random_;
};

}  // namespace rowtalk::test

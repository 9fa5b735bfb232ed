#include <doctest/doctest.h>

#include "base/text.hpp"
#include "target.hpp"

namespace rowtalk::fuzz {

TEST_CASE("every fuzz target holds for its seeds, and for each cut short") {
  for (const Target& target : all_targets()) {
    CHECK_FALSE(target.seeds.empty());
    for (const Text seed : target.seeds) {
      for (const Text input : {seed, seed.substr(0, seed.size() / 2), Text("")}) {
        INFO(target.name, ": ", printable(input));
        CHECK_NOTHROW(target.check(input));
      }
    }
  }
}

}  // namespace rowtalk::fuzz

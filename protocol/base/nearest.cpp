#include "base/nearest.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "base/text.hpp"

namespace rowtalk {
namespace {

constexpr size_t kMostSuggested = 3;
constexpr size_t kMostListed = 20;
constexpr size_t kLongestCompared = 128;

struct Candidate {
  bool close;
  size_t distance;
  const std::string* name;
};

Candidate compare(const std::string& wanted, const std::string& name) {
  const std::string folded = fold_case(utf8_prefix(name, kLongestCompared));
  const size_t distance = edit_distance(wanted, folded);
  const auto [shorter, longer] =
      std::minmax(wanted, folded, [](const auto& a, const auto& b) { return a.size() < b.size(); });
  const bool is_part = shorter.size() >= 3 && longer.find(shorter) != std::string::npos;
  return {is_part || distance <= std::max<size_t>(1, longer.size() / 3), distance, &name};
}

}  // namespace

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> older(b.size() + 1);
  std::vector<size_t> previous(b.size() + 1);
  std::vector<size_t> current(b.size() + 1);
  std::iota(previous.begin(), previous.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    current[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replace = previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      current[j] = std::min({previous[j] + 1, current[j - 1] + 1, replace});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        current[j] = std::min(current[j], older[j - 2] + 1);
      }
    }
    older.swap(previous);
    previous.swap(current);
  }
  return previous[b.size()];
}

std::string suggest(std::string_view mistaken, const std::vector<std::string>& known,
                    std::string_view plural) {
  if (known.empty()) return {};
  const std::string wanted = fold_case(utf8_prefix(mistaken, kLongestCompared));
  std::vector<Candidate> ranked;
  ranked.reserve(known.size());
  for (const std::string& name : known) ranked.push_back(compare(wanted, name));
  std::ranges::stable_sort(ranked, {}, [](const Candidate& candidate) {
    return std::pair(!candidate.close, candidate.distance);
  });

  std::vector<std::string> names;
  for (const Candidate& candidate : ranked) {
    if (!candidate.close || names.size() == kMostSuggested) break;
    names.push_back(enclose(*candidate.name, '"'));
  }
  if (!names.empty()) return fmt::format(" Did you mean {}?", join(names, " or "));
  if (known.size() <= kMostListed)
    return fmt::format(" The {} are: {}.", plural, join(known, ", "));
  for (size_t i = 0; i < kMostListed; ++i) names.push_back(*ranked[i].name);
  return fmt::format(" The nearest of the {} {} are: {}.", known.size(), plural, join(names, ", "));
}

}  // namespace rowtalk

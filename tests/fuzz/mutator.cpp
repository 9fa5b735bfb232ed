#include "mutator.hpp"

#include <algorithm>
#include <iterator>
#include <random>

#include "base/json.hpp"
#include "engines/tokens.hpp"

namespace rowtalk::fuzz {
namespace {

void collect(Json& value, std::vector<Json*>& values) {
  values.push_back(&value);
  if (!value.is_structured()) return;
  for (Json& inner : value) collect(inner, values);
}

class Mutator {
 public:
  Mutator(const Target& target, unsigned seed) : target_(target), random_(seed) {}

  std::string mutate(Text input) {
    const Text line = pick(split(input, '\n'));
    const Text json = line.substr(std::min(line.find_first_of("{["), line.size()));
    Json value = Json::parse(json, nullptr, false);
    if (!value.is_discarded()) {
      mutate_json(value);
      return replaced(input, json, dump(value));
    }
    const std::vector<Token> own = tokenize(input);
    const std::vector<Token> others = tokenize(pick(target_.seeds));
    if (own.empty() || others.empty()) return std::string(input);
    const Text place = pick(own).text.substr(0, random_() % 2 == 0 ? 0 : Text::npos);
    return replaced(input, place, fmt::format("{} ", pick(others).text));
  }

 private:
  template <typename Item>
  Item pick(const std::vector<Item>& items) {
    return items[random_() % items.size()];
  }

  static std::string replaced(Text whole, Text part, Text with) {
    return std::string(whole).replace(static_cast<size_t>(part.data() - whole.data()), part.size(),
                                      with);
  }

  void mutate_json(Json& root) {
    static const std::vector<Json> kOddities = Json::parse(
        R"([null, true, 0, -1, 0.5, 1e308, 9223372036854775807, -9223372036854775808,
            18446744073709551615, "", "\u0000\u001b\n", [], {}, [[]], {"a":1,"":{}}])");
    std::vector<Json*> values;
    collect(root, values);
    Json& place = *pick(values);
    Json other = random_() % 2 == 0 ? pick(kOddities) : *pick(values);
    if (!place.is_structured() || place.empty() || random_() % 3 == 0) {
      place = std::move(other);
    } else if (random_() % 3 == 0) {
      place.erase(std::next(place.begin(), static_cast<ptrdiff_t>(random_() % place.size())));
    } else if (place.is_array()) {
      place.push_back(std::move(other));
    } else {
      place.update(other.is_object() ? other : Json::object());
    }
  }

  const Target& target_;
  std::minstd_rand random_;
};

}  // namespace

std::string with_part_changed(Text input, const Target& target, unsigned seed) {
  return Mutator(target, seed).mutate(input);
}

}  // namespace rowtalk::fuzz

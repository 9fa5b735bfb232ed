#include "changes/effect.hpp"

#include <array>

#include "base/json.hpp"

namespace rowtalk {
namespace {

constexpr std::array kActions = {std::pair("inserted", &Counts::inserted),
                                 std::pair("updated", &Counts::updated),
                                 std::pair("deleted", &Counts::deleted)};

}  // namespace

void add_effect(Json& object, const Effect& effect) {
  Json& changed = object["changed"] = Json::object();
  for (const auto& [table, counts] : effect.changed) {
    for (const auto& [action, count] : kActions) {
      if (counts.*count != 0) changed[table][action] = counts.*count;
    }
  }
  if (!effect.schema.empty()) object["schema"] = effect.schema;
}

Effect effect_in(const Json& object) {
  Effect effect;
  for (const auto& [table, numbers] : member(object, "changed").items()) {
    Counts& counts = effect.changed.emplace_back(Effect::Rows{table}).counts;
    for (const auto& [action, count] : kActions) counts.*count = numbers.value(action, int64_t{0});
  }
  for (const Json& note : member(object, "schema")) effect.schema.push_back(note);
  return effect;
}

}  // namespace rowtalk

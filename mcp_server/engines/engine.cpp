#include "engines/engine.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"

namespace rowtalk {
namespace {

constexpr std::string_view kReservedWords =
    " add all alter and as autoincrement between by case cast check collate column commit "
    "constraint create cross current_date current_time current_timestamp default deferrable "
    "delete distinct drop else end escape except exists false foreign from full group having in "
    "index indexed inner insert intersect into is isnull join left like limit natural not "
    "nothing notnull null on or order outer primary raise references returning right select set "
    "table then to transaction true union unique update using values when where with ";

}  // namespace

std::string Engine::spell_name(const std::string& name) const {
  const auto is_plain = [](unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_'; };
  const bool is_word = !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
                       std::ranges::all_of(name, is_plain);
  const bool is_reserved =
      kReservedWords.find(' ' + ascii_lower(name) + ' ') != std::string_view::npos;
  return is_word && !is_reserved ? name : quote_name(printable(name));
}

std::string Engine::spell_table(const std::string& table) const { return spell_name(table); }

std::string Engine::like_condition(std::string_view column) const {
  return std::string(column) + " LIKE ?";
}

}  // namespace rowtalk

#include "texts.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/core.h>

#include "base/text.hpp"

namespace rowtalk::postgres {
namespace {

/// These four are all that PostgreSQL escapes.
std::string without_entities(std::string_view xml) {
  constexpr auto kEntities = std::to_array<std::pair<std::string_view, char>>(
      {{"&amp;", '&'}, {"&lt;", '<'}, {"&gt;", '>'}, {"&#x0d;", '\r'}});
  std::string text;
  text.reserve(xml.size());
  for (size_t at = xml.find('&'); at != xml.npos; at = xml.find('&')) {
    text += xml.substr(0, at);
    xml.remove_prefix(at);
    const auto* entity = std::ranges::find_if(
        kEntities, [&](const auto& each) { return xml.starts_with(each.first); });
    const bool is_known = entity != kEntities.end();
    text += is_known ? entity->second : '&';
    xml.remove_prefix(is_known ? entity->first.size() : 1);
  }
  return text += xml;
}

}  // namespace

Texts fields_in(std::string_view record) {
  Texts fields;
  for (Element& field : record_fields(record)) fields.push_back(std::move(field.text));
  return fields;
}

std::vector<Texts> records_in(std::string_view xml) {
  constexpr std::string_view kStart = "<r>";
  std::vector<Texts> records;
  for (size_t at = xml.find(kStart); at != xml.npos; at = xml.find(kStart)) {
    xml.remove_prefix(at + kStart.size());
    const std::string_view record = xml.substr(0, xml.find('<'));
    records.push_back(fields_in(without_entities(record)));
    xml.remove_prefix(record.size());
  }
  return records;
}

std::vector<uint64_t> numbers_in(std::string_view text) {
  std::vector<uint64_t> numbers;
  const char* end = text.data() + text.size();
  for (const char* at = text.data(); at < end;) {
    const bool is_digit = *at >= '0' && *at <= '9';
    at = is_digit ? std::from_chars(at, end, numbers.emplace_back()).ptr : at + 1;
  }
  return numbers;
}

std::string literal(std::string_view text) {
  std::string doubled;
  for (const char letter : text) doubled.append(letter == '\\' ? 2 : 1, letter);
  return 'E' + enclose(doubled, '\'');
}

std::vector<std::string> marks_for(std::vector<std::string> values,
                                   std::vector<std::string>& params) {
  for (std::string& value : values) {
    params.push_back(std::move(value));
    value = fmt::format("${}", params.size());
  }
  return values;
}

}  // namespace rowtalk::postgres

#include "literals.hpp"

namespace rowtalk::postgres {
namespace {

/// Visits the parts between the outer brackets, split at each `delimiter` that is outside quotes
/// and, if `nests`, outside braces.
void split(std::string_view text, char delimiter, bool nests, const auto& visit) {
  if (text.size() < 2) return;
  text = text.substr(1, text.size() - 2);
  size_t start = 0;
  size_t depth = 0;
  bool is_quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\') {
      ++i;
    } else if (text[i] == '"') {
      is_quoted = !is_quoted;
    } else if (!is_quoted && nests && (text[i] == '{' || text[i] == '}')) {
      depth += text[i] == '{' ? 1 : -1;
    } else if (!is_quoted && depth == 0 && text[i] == delimiter) {
      visit(text.substr(start, i - start));
      start = i + 1;
    }
  }
  visit(text.substr(start));
}

std::string unquoted(std::string_view part) {
  if (!part.starts_with('"')) return std::string(part);
  std::string text;
  text.reserve(part.size());
  for (size_t i = 1; i + 1 < part.size(); ++i) {
    if (part[i] == '\\' || part[i] == '"') ++i;
    text += part[i];
  }
  return text;
}

}  // namespace

std::string bytea_in(std::string_view text) {
  const auto nibble = [](char digit) { return digit <= '9' ? digit - '0' : digit - 'a' + 10; };
  std::string bytes;
  bytes.reserve(text.size() / 2);
  for (size_t i = 2; i + 1 < text.size(); i += 2) {
    bytes += static_cast<char>((nibble(text[i]) << 4) | nibble(text[i + 1]));
  }
  return bytes;
}

std::string bytea_text(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text = "\\x";
  for (const char byte : bytes) {
    text += kDigits[static_cast<unsigned char>(byte) >> 4];
    text += kDigits[byte & 0xf];
  }
  return text;
}

void for_each_element(std::string_view array, char delimiter,
                      const std::function<void(const Element&)>& visit) {
  if (array == "{}") return;
  split(array, delimiter, true, [&](std::string_view part) {
    visit(part == "NULL" ? Element() : Element{unquoted(part), part.starts_with('{')});
  });
}

std::vector<Element> record_fields(std::string_view record) {
  std::vector<Element> fields;
  split(record, ',', false, [&](std::string_view part) {
    fields.push_back(part.empty() ? Element() : Element{unquoted(part)});
  });
  return fields;
}

std::vector<std::string> texts_in(std::string_view array) {
  std::vector<std::string> texts;
  for_each_element(array, ',',
                   [&](const Element& element) { texts.push_back(element.text.value_or("")); });
  return texts;
}

void append_quoted(std::string& out, std::string_view text) {
  out += '"';
  for (const char byte : text) {
    if (byte == '"' || byte == '\\') out += '\\';
    out += byte;
  }
  out += '"';
}

void ArrayText::add(std::optional<std::string_view> element) {
  if (text_.size() > 1) text_ += ',';
  if (element) return append_quoted(text_, *element);
  text_ += "NULL";
}

}  // namespace rowtalk::postgres

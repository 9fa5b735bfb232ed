#include "engines/value.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <fmt/core.h>

#include "base/text.hpp"
#include "engines/packing.hpp"

namespace rowtalk {

namespace {

constexpr size_t kDigitsAlwaysShown = 80;

/// Most stored reals are amounts with two decimals at most, and those need no search for the
/// digits.
bool append_hundredths(std::string& out, double number) {
  if (number < 0.01 || number >= 1e12) return false;
  const auto hundredths = static_cast<int64_t>(std::llround(number * 100));
  if (static_cast<double>(hundredths) / 100 != number) return false;
  std::array<char, 24> buffer;
  char* end = std::to_chars(buffer.begin(), buffer.end() - 3, hundredths / 100).ptr;
  *end++ = '.';
  *end++ = static_cast<char>('0' + (hundredths / 10 % 10));
  if (hundredths % 10 != 0) *end++ = static_cast<char>('0' + (hundredths % 10));
  out.append(buffer.data(), static_cast<size_t>(end - buffer.data()));
  return true;
}

/// `[1, 2]` or `{'a': 1}`.
std::string display_nested(const Cell& cell, size_t max_bytes) {
  const bool is_record = cell.type == ValueType::record;
  std::string text(1, is_record ? '{' : '[');
  std::string_view rest = cell.bytes;
  while (!rest.empty() && text.size() <= max_bytes) {
    const size_t room = max_bytes - text.size();
    if (text.size() > 1) text += ", ";
    if (is_record) text += display(unpack_first(rest), room) + ": ";
    text += display(unpack_first(rest), room);
  }
  if (!rest.empty()) text += text.size() > 1 ? ", …" : "…";
  return text + (is_record ? '}' : ']');
}

}  // namespace

void append_real(std::string& out, double number) {
  if (append_hundredths(out, number)) return;
  // Beyond this, plain digits would be an integer that some JSON readers refuse or round.
  const bool plain = number == 0 || (std::abs(number) >= 1e-5 && std::abs(number) < 1e15);
  std::array<char, 48> buffer;
  const char* end = std::to_chars(buffer.begin(), buffer.end(), number,
                                  plain ? std::chars_format::fixed : std::chars_format::scientific)
                        .ptr;
  out.append(buffer.data(), static_cast<size_t>(end - buffer.data()));
  if (plain && number == std::trunc(number)) out += ".0";
}

std::string display(const Cell& cell, size_t max_bytes) {
  std::string text;
  switch (cell.type) {
    case ValueType::null:
      return "NULL";
    case ValueType::integer:
      return std::to_string(cell.integer);
    case ValueType::real:
      if (std::isnan(cell.real)) return "NaN";
      if (std::isinf(cell.real)) return cell.real < 0 ? "-Infinity" : "Infinity";
      append_real(text, cell.real);
      return text;
    case ValueType::text:
      return enclose(printable(abbreviate(cell.bytes, max_bytes)), '\'');
    case ValueType::blob:
      for (const char byte : cell.bytes.substr(0, max_bytes / 2)) {
        text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
      }
      return fmt::format("x'{}{}'", text, cell.bytes.size() > max_bytes / 2 ? "…" : "");
    case ValueType::boolean:
      return cell.integer != 0 ? "TRUE" : "FALSE";
    case ValueType::decimal:
      return abbreviate(cell.bytes, std::max(max_bytes, kDigitsAlwaysShown));
    case ValueType::list:
    case ValueType::record:
      return display_nested(cell, max_bytes);
  }
  return text;
}

}  // namespace rowtalk

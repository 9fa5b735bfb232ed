#include "json_values.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "arguments.hpp"
#include "base/base64.hpp"
#include "base/error.hpp"
#include "base/json.hpp"
#include "base/json_text.hpp"
#include "base/text.hpp"
#include "engines/packing.hpp"
#include "mcp/extensions.hpp"
#include "tool_spec.hpp"

namespace rowtalk {
namespace {

/// The largest integer that a JavaScript host passes on unharmed.
constexpr int64_t kMaxSafeInteger = (int64_t{1} << 53) - 1;

void append_tagged(std::string& out, std::string_view tag, std::string_view text) {
  out.append("{\"").append(tag).append("\":\"").append(text).append("\"}");
}

template <typename Number>
bool parse_all(std::string_view text, Number& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end();
}

std::string significant_digits(std::string_view number) {
  std::string digits(number.substr(0, number.find_first_of("eE")));
  std::erase_if(digits, [](char letter) { return letter < '0' || letter > '9'; });
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits.erase(0, digits.find_first_not_of('0'));
}

/// Whether every JSON reader gets the value of a decimal from its digits.
bool fits_double(std::string_view decimal) {
  constexpr size_t kMostDigits = 15;
  if (decimal.back() > '9' || decimal.find_first_of("eE") != std::string_view::npos) return false;
  if (decimal.size() <= kMostDigits) return true;
  if (decimal.starts_with('-')) decimal.remove_prefix(1);
  return std::min(decimal.find('.'), decimal.size()) <= kMostDigits && decimal.size() < 300 &&
         significant_digits(decimal).size() <= kMostDigits;
}

bool is_tag(std::string_view name) {
  return name == "number" || name == "blob" || name == "bad_text" || name == "record";
}

void append_value(std::string& out, const Cell& cell, Decimals decimals);

void append_list(std::string& out, std::string_view packed, Decimals decimals) {
  out += '[';
  while (!packed.empty()) {
    append_value(out, unpack_first(packed), decimals);
    if (!packed.empty()) out += ',';
  }
  out += ']';
}

void append_record(std::string& out, std::string_view packed, Decimals decimals) {
  const std::vector<Cell> cells = unpack(packed);
  bool is_mistakable = cells.size() == 2 && is_tag(cells[0].bytes);
  for (size_t i = 0; i < cells.size(); i += 2) is_mistakable |= cells[i].bytes == "cut";
  out += is_mistakable ? R"({"record":{)" : "{";
  for (size_t i = 0; i + 1 < cells.size(); i += 2) {
    if (i > 0) out += ',';
    append_json_string(out, cells[i].bytes);
    out += ':';
    append_value(out, cells[i + 1], decimals);
  }
  out += is_mistakable ? "}}" : "}";
}

Value decode_decimal(const std::string& text, std::string_view owner) {
  std::string_view rest = text;
  const auto take = [&](std::string_view letters, size_t most) {
    const size_t count = std::min({rest.find_first_not_of(letters), rest.size(), most});
    rest.remove_prefix(count);
    return count > 0;
  };
  const auto take_digits = [&] { return take("0123456789", rest.size()); };
  take("-", 1);
  bool is_number = (take("0", 1) || take_digits()) && (!take(".", 1) || take_digits());
  if (take("eE", 1)) {
    take("+-", 1);
    is_number = is_number && take_digits();
  }
  if ((is_number && rest.empty()) || text == "NaN" || text == "Infinity" || text == "-Infinity") {
    return Value::of_decimal(text);
  }
  fail(ErrorKind::invalid,
       R"(In "{}": "{}" is not a number. Send digits as JSON spells them, NaN or Infinity.)", owner,
       abbreviate(text, 60));
}

Value decode_number(const std::string& text, std::string_view owner, const Traits& traits) {
  if (int64_t integer = 0; parse_all(text, integer)) return Value::of_integer(integer);
  if (traits.rich_values) return decode_decimal(text, owner);
  double real = 0;
  if (!parse_all(text, real)) {
    fail(ErrorKind::invalid, R"(In "{}": "{}" is not a number that SQLite can hold.)", owner,
         abbreviate(text, 60));
  }
  if (std::isnan(real)) {
    fail(ErrorKind::invalid, "In \"{}\": SQLite cannot hold NaN. Send null or text.", owner);
  }
  if (std::isinf(real) || significant_digits(fmt::format("{}", real)) == significant_digits(text)) {
    return Value::of_real(real);
  }
  fail(ErrorKind::invalid,
       "In \"{}\": SQLite would round {}. Send fewer digits, or store it as text in a TEXT column.",
       owner, abbreviate(text, 60));
}

Value decode_nested(const Json& json, std::string_view owner, const Traits& traits) {
  std::string packed;
  for (const auto& [name, each] : json.items()) {
    if (json.is_object()) pack(packed, Cell::of_text(name));
    pack(packed, decode_value(each, owner, traits).view());
  }
  return json.is_object() ? Value::of_record(std::move(packed)) : Value::of_list(std::move(packed));
}

Value decode_tagged(const Json& json, std::string_view owner, const Traits& traits) {
  if (json.contains("cut")) {
    fail(ErrorKind::invalid,
         "In \"{}\": a \"cut\" value is only the start of the stored one, and cannot be sent back.",
         owner);
  }
  const std::string& tag = json.begin().key();
  if (!json.front().is_string()) {
    fail(ErrorKind::invalid, R"(In "{}": "{}" takes a string.)", owner, tag);
  }
  const std::string& text = text_member(json, tag);
  if (tag == "number") return decode_number(text, owner, traits);
  std::optional<std::string> bytes = from_base64(text);
  if (!bytes) fail(ErrorKind::invalid, R"(In "{}": "{}" takes base64.)", owner, tag);
  return tag == "blob" ? Value::of_blob(std::move(*bytes)) : Value::of_text(std::move(*bytes));
}

void append_value(std::string& out, const Cell& cell, Decimals decimals) {
  switch (cell.type) {
    case ValueType::null:
      out += "null";
      return;
    case ValueType::integer: {
      std::array<char, 24> buffer;
      const std::string_view digits(buffer.data(),
                                    std::to_chars(buffer.begin(), buffer.end(), cell.integer).ptr);
      if (cell.integer > kMaxSafeInteger || cell.integer < -kMaxSafeInteger) {
        return append_tagged(out, "number", digits);
      }
      out += digits;
      return;
    }
    case ValueType::real:
      if (!std::isfinite(cell.real)) return append_tagged(out, "number", display(cell, 0));
      return append_real(out, cell.real);
    case ValueType::text:
      if (try_append_json_string(out, cell.bytes)) return;
      return append_tagged(out, "bad_text", to_base64(cell.bytes));
    case ValueType::blob:
      return append_tagged(out, "blob", to_base64(cell.bytes));
    case ValueType::boolean:
      out += cell.integer != 0 ? "true" : "false";
      return;
    case ValueType::decimal:
      if (decimals == Decimals::tagged || !fits_double(cell.bytes)) {
        return append_tagged(out, "number", cell.bytes);
      }
      out += cell.bytes;
      return;
    case ValueType::list:
      return append_list(out, cell.bytes, decimals);
    case ValueType::record:
      return append_record(out, cell.bytes, decimals);
  }
}

}  // namespace

Decimals decimals_for(const mcp::Call& call) {
  return meta_count(call, mcp::kTagDecimalsKey).value_or(0) != 0 ? Decimals::tagged
                                                                 : Decimals::bare;
}

void append_value_cut(std::string& out, const Cell& cell, size_t max_bytes, Decimals decimals) {
  if (cell.type == ValueType::list || cell.type == ValueType::record) {
    std::string json;
    append_value(json, cell, decimals);
    if (json.size() > max_bytes)
      return append_value_cut(out, Cell::of_text(json), max_bytes, decimals);
    out += json;
    return;
  }
  if (cell.bytes.size() <= max_bytes) return append_value(out, cell, decimals);
  out += R"({"cut":)";
  if (cell.type == ValueType::blob) {
    append_json_string(out, to_base64(cell.bytes.substr(0, max_bytes / 4 * 3)));
  } else {
    append_json_string(out, utf8_prefix(cell.bytes, max_bytes));
  }
  out += fmt::format(R"(,"bytes":{}}})", cell.bytes.size());
}

bool is_tagged_value(const Json& json) {
  return json.contains("cut") ||
         (json.is_object() && json.size() == 1 && is_tag(json.begin().key()));
}

Value decode_value(const Json& json, std::string_view owner, const Traits& traits) {
  if (json.is_null()) return {};
  if (json.is_string()) return Value::of_text(json.get<std::string>());
  if (json.is_boolean() && traits.rich_values) return Value::of_boolean(json.get<bool>());
  if (json.is_boolean()) return Value::of_integer(json.get<bool>() ? 1 : 0);
  if (json.is_number_float()) return Value::of_real(json.get<double>());
  if (json.is_number()) {
    if (std::abs(json.get<double>()) <= kMaxSafeInteger)
      return Value::of_integer(json.get<int64_t>());
    fail(ErrorKind::invalid, "In \"{}\": {}", owner, unsafe_integer_message(dump(json)));
  }
  if (traits.rich_values) {
    if (json.size() == 1 && member(json, "record").is_object()) {
      return decode_nested(json.front(), owner, traits);
    }
    const bool is_cut = json.contains("cut") && json.contains("bytes");
    const bool is_tagged = json.is_object() && json.size() == 1 && json.front().is_string() &&
                           is_tag(json.begin().key()) && !json.contains("record");
    if (!is_cut && !is_tagged) return decode_nested(json, owner, traits);
  }
  if (is_tagged_value(json) && !json.contains("record")) return decode_tagged(json, owner, traits);
  fail(ErrorKind::invalid,
       "In \"{}\": {} is not a value. Send a string, number, boolean or null; to store JSON, send "
       "its text as a string.",
       owner, abbreviate(dump(json), 60));
}

Statement statement_of(const Arguments& arguments, const Engine& engine) {
  Statement statement{arguments.text("sql")};
  for (const Json& each : arguments.json("params")) {
    statement.params.push_back(decode_value(each, "params", engine.traits()));
  }
  return statement;
}

}  // namespace rowtalk

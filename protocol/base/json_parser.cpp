#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>
#include <vector>

#include <boost/json/basic_parser_impl.hpp>
#include <boost/json/src.hpp>

#include "base/json.hpp"
#include "base/text.hpp"

namespace rowtalk {
namespace {

using Code = boost::system::error_code;
using Piece = boost::json::string_view;

/// Each takes some 50 bytes in a tree, for as little as two of text.
constexpr size_t kMaxValues = 4'000'000;

/// Builds a Json from the events of Boost's parser. nlohmann's own is several times slower, takes
/// quadratic time over the keys of an ordered object, and hides both kinds of loss.
class Builder {
 public:
  // NOLINTBEGIN(readability-identifier-naming): Boost names them.
  static constexpr size_t max_array_size = SIZE_MAX;
  static constexpr size_t max_object_size = SIZE_MAX;
  static constexpr size_t max_string_size = SIZE_MAX;
  static constexpr size_t max_key_size = SIZE_MAX;
  // NOLINTEND(readability-identifier-naming)

  Builder() {
    constexpr size_t kUsual = 16;
    values_.reserve(kUsual);
    keys_.reserve(kUsual);
    sorted_keys_.reserve(kUsual);
  }

  ParsedJson take() { return {std::move(values_.back()), std::move(loss_)}; }

  static bool on_document_begin(Code& /*code*/) { return true; }
  static bool on_document_end(Code& /*code*/) { return true; }
  static bool on_array_begin(Code& /*code*/) { return true; }
  static bool on_object_begin(Code& /*code*/) { return true; }
  static bool on_comment_part(Piece /*text*/, Code& /*code*/) { return true; }
  static bool on_comment(Piece /*text*/, Code& /*code*/) { return true; }
  static bool on_number_part(Piece /*text*/, Code& /*code*/) { return true; }  // Only if cut short.

  bool on_null(Code& /*code*/) { return add(nullptr); }
  bool on_bool(bool value, Code& /*code*/) { return add(value); }
  bool on_uint64(uint64_t value, Piece /*text*/, Code& /*code*/) { return add(value); }

  bool on_int64(int64_t value, Piece /*text*/, Code& /*code*/) {
    return value < 0 ? add(value)
                     : add(static_cast<uint64_t>(value));  // As nlohmann would have it.
  }

  /// Boost's `value` can be off in its last bits.
  bool on_double(double value, Piece text, Code& /*code*/) {
    const bool fits = std::from_chars(text.begin(), text.end(), value).ec == std::errc();
    if (!fits && std::abs(value) > 1) {
      throw UnsupportedJson(fmt::format("The number {} is too large.", abbreviate(text, 40)));
    }
    if (text.find_first_of(".eE") == Piece::npos) loss_ = unsafe_integer_message(text);
    return add(fits ? value : std::copysign(0.0, value));
  }

  bool on_string_part(Piece text, size_t /*size*/, Code& /*code*/) {
    pieces_.append(text.data(), text.size());
    return true;
  }

  bool on_key_part(Piece text, size_t size, Code& code) { return on_string_part(text, size, code); }
  bool on_string(Piece text, size_t /*size*/, Code& /*code*/) { return add(ending_in(text)); }

  bool on_key(Piece text, size_t /*size*/, Code& /*code*/) {
    keys_.push_back(ending_in(text));
    return true;
  }

  bool on_array_end(size_t size, Code& /*code*/) {
    const auto first = values_.end() - static_cast<ptrdiff_t>(size);
    Json::array_t array(std::make_move_iterator(first), std::make_move_iterator(values_.end()));
    values_.erase(first, values_.end());
    return add(std::move(array));
  }

  bool on_object_end(size_t size, Code& /*code*/) {
    const auto count = static_cast<ptrdiff_t>(size);
    note_repeated_key(count);
    Json::object_t object;
    object.reserve(size);
    for (ptrdiff_t i = -count; i < 0; ++i) {
      object.emplace_back(std::move(keys_.end()[i]), std::move(values_.end()[i]));
    }
    keys_.erase(keys_.end() - count, keys_.end());
    values_.erase(values_.end() - count, values_.end());
    return add(std::move(object));
  }

 private:
  template <typename Value>
  bool add(Value&& value) {
    if (++count_ > kMaxValues) {
      throw UnsupportedJson(
          fmt::format("JSON has more than {} values. Send the data in smaller calls.", kMaxValues));
    }
    values_.emplace_back(std::forward<Value>(value));
    return true;
  }

  /// Text with escapes comes in pieces.
  std::string ending_in(std::string_view last) {
    return pieces_.empty() ? std::string(last) : std::exchange(pieces_.append(last), {});
  }

  void note_repeated_key(ptrdiff_t count) {
    sorted_keys_.assign(keys_.end() - count, keys_.end());
    std::ranges::sort(sorted_keys_);
    if (const auto twice = std::ranges::adjacent_find(sorted_keys_); twice != sorted_keys_.end()) {
      loss_ = fmt::format("The key \"{}\" is given twice in one object. Give it once.",
                          abbreviate(*twice, 100));
    }
  }

  std::vector<Json> values_;
  std::vector<std::string> keys_;
  std::vector<std::string_view> sorted_keys_;
  std::string pieces_;
  std::string loss_;
  size_t count_ = 0;
};

/// Boost takes it for a plain mistake of syntax when no second escape follows one such as \ud83d.
bool ends_in_first_surrogate(std::string_view text) {
  if (text.ends_with('\\')) text.remove_suffix(1);
  const std::string escape = ascii_lower(text.substr(std::max<size_t>(text.size(), 6) - 6));
  return escape >= "\\ud8" && escape < "\\udc";
}

bool ends_in_open_escape(std::string_view text) {
  const size_t backslashes = text.size() - (text.find_last_not_of('\\') + 1);
  return backslashes % 2 == 1;
}

/// For the errors that Boost calls only "syntax".
std::string mistake_at(std::string_view text, size_t at) {
  if (at >= text.size()) return "the text ends too soon";
  if (ends_in_open_escape(text.substr(0, at)))
    return R"(an unknown escape. Write a backslash as \\)";
  const auto byte = static_cast<unsigned char>(text[at]);
  if (byte < ' ')
    return fmt::format("a raw control character, U+{:04X}. In a string, escape it", byte);
  if (byte > 0x7f) return "a character outside quotes, or bytes that are not UTF-8";
  if (byte == '\'') return "a single quote. Strings and keys need double quotes";
  return fmt::format("unexpected '{}'", printable(text.substr(at, 1)));
}

/// Shows no more than one byte of the text, which may hold secrets.
[[noreturn]] void refuse(std::string_view text, size_t at, const Code& code) {
  using boost::json::error;
  const auto because = [&](std::string_view cause) {
    return fmt::format("Not valid JSON at byte {}: {}.", at + 1, cause);
  };
  if (code == error::too_deep) {
    throw UnsupportedJson(fmt::format("JSON is nested more than {} levels deep.", kMaxJsonDepth));
  }
  if (code == error::exponent_overflow) throw UnsupportedJson(because("the exponent is too large"));
  if (code == error::illegal_leading_surrogate || code == error::illegal_trailing_surrogate ||
      (code == error::syntax && ends_in_first_surrogate(text.substr(0, at)))) {
    throw UnsupportedJson(because("half of a surrogate pair"));
  }
  if (code == error::expected_hex_digit) {
    throw Error(ErrorKind::invalid, because("\\u needs four hex digits"));
  }
  throw Error(ErrorKind::invalid, because(mistake_at(text, at)));
}

}  // namespace

ParsedJson parse_json_noting_loss(std::string_view text) {
  boost::json::parse_options options;
  options.max_depth = kMaxJsonDepth;
  boost::json::basic_parser<Builder> parser(options);
  Code code;
  size_t at = text.size() - without_bom(text).size();
  at += parser.write_some(false, text.data() + at, text.size() - at, code);
  if (code || at < text.size()) refuse(text, at, code);
  return parser.handler().take();
}

}  // namespace rowtalk

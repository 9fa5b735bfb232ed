#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/json_fwd.hpp"

namespace rowtalk {

inline constexpr size_t kMaxJsonDepth = 128;

/// Text that may well be JSON, but that Rowtalk cannot hold: nested too deep, with half a surrogate
/// pair, or with a number beyond a double.
class UnsupportedJson : public Error {
 public:
  explicit UnsupportedJson(const std::string& message) : Error(ErrorKind::invalid, message) {}
};

struct ParsedJson {
  Json value;
  /// Set when `value` does not say all that the text did: a key was repeated, or an integer does
  /// not fit in 64 bits. A sentence for whoever sent it.
  std::string loss;
};

/// Parses in time linear in the text. Throws an `invalid` Error if it is not JSON or is nested more
/// than kMaxJsonDepth deep.
ParsedJson parse_json_noting_loss(std::string_view text);

/// As above, for callers that have no use for a value with a loss: that throws too.
Json parse_json(std::string_view text);

/// For text that need not be JSON at all: nothing if it is not. A loss is ignored.
std::optional<Json> parse_json_if_valid(std::string_view text);

/// Compact text. Bytes that are not UTF-8 become U+FFFD.
std::string dump(const Json& value);

/// The member `key`, or null if there is none or `object` is not an object.
const Json& member(const Json& object, std::string_view key);

/// The member `key` if it is a string, otherwise "". Lives as long as `object`.
const std::string& text_member(const Json& object, std::string_view key);

/// The member `key` if it is an integer.
std::optional<int64_t> integer_member(const Json& object, std::string_view key);

/// Why an integer that JavaScript would round is refused, and what to send in its place.
std::string unsafe_integer_message(std::string_view digits);

}  // namespace rowtalk

#pragma once

#include <string>
#include <string_view>

namespace rowtalk {

/// Appends `text` as a JSON string, for paths too hot for a JSON tree. Returns false, and appends
/// nothing, if `text` is not UTF-8.
[[nodiscard]] bool try_append_json_string(std::string& out, std::string_view text);

/// As above, but bytes that are not UTF-8 become U+FFFD.
void append_json_string(std::string& out, std::string_view text);

}  // namespace rowtalk

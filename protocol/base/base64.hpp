#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace rowtalk {

std::string to_base64(std::string_view bytes);

/// Nothing unless all of `text` is base64. Padding is optional.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace rowtalk

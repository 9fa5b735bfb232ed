#pragma once

#include <string_view>

namespace rowtalk {

/// Whether a column's name says that it holds passwords, keys or the like. Its values are never
/// read for a profile, a search or a hint, nor returned unasked by a write.
bool holds_secrets(std::string_view column);

}  // namespace rowtalk

#pragma once

#include <string_view>

namespace rowtalk {

/// Writes every byte, waiting if need be. False, with `errno` set, if that fails.
[[nodiscard]] bool write_all(int fd, std::string_view bytes);

}  // namespace rowtalk

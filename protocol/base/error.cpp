#include "base/error.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

namespace rowtalk {
namespace {

constexpr std::array<std::string_view, 7> kNames = {"invalid", "denied",  "declined", "conflict",
                                                    "busy",    "timeout", "failed"};

}  // namespace

std::string_view name_of(ErrorKind kind) { return kNames.at(static_cast<size_t>(kind)); }

ErrorKind error_kind_named(std::string_view name) {
  const auto* found = std::ranges::find(kNames, name);
  return found == kNames.end() ? ErrorKind::failed : static_cast<ErrorKind>(found - kNames.begin());
}

std::string last_system_error() { return std::generic_category().message(errno); }

}  // namespace rowtalk

#pragma once

namespace rowtalk {

inline constexpr const char* kVersion = ROWTALK_VERSION;

}  // namespace rowtalk

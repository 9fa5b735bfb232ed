#pragma once

#include <span>
#include <string>
#include <string_view>

namespace rowtalk {

/// The format that most of the distinct `texts` share, such as `shaped '€ ###m'`, `numbers as text`
/// or `list of 'mon', … joined by ','`. Empty if there is none, or it is that of plain names.
/// Digits are masked as `#`, and letters as `x` unless at least three of the texts share the word.
std::string describe_shape(std::span<const std::string_view> texts);

}  // namespace rowtalk

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace rowtalk {

/// Edits that turn `a` into `b`. Swapping two neighbouring bytes is one edit.
size_t edit_distance(std::string_view a, std::string_view b);

/// A sentence, with a leading space, that points from a mistaken name to the real ones:
/// ` Did you mean "name"?` when some are close, otherwise ` The columns are: id, age.` with
/// `plural` as the noun. Empty when there are no `known` names.
std::string suggest(std::string_view mistaken, const std::vector<std::string>& known,
                    std::string_view plural);

}  // namespace rowtalk

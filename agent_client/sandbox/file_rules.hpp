#pragma once

#include "base/files.hpp"
#include "jail.hpp"

namespace rowtalk::sandbox {

/// A Landlock ruleset that allows reading what the plan says, and working in `scratch`. Throws an
/// `invalid` Error if the kernel has no Landlock.
///
/// It uses only Landlock's first version, and the call filter closes what later ones added. So
/// every kernel enforces the same rules, and they are the ones that the tests ran against.
Descriptor file_rules(const Jail::Plan& plan, const std::filesystem::path& scratch);

}  // namespace rowtalk::sandbox

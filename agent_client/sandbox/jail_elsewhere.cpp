#include "base/error.hpp"
#include "jail.hpp"

namespace rowtalk::sandbox {

struct Jail::State {};

Jail::Jail(const Plan& /*plan*/) {
  fail(ErrorKind::invalid, "Rowtalk can confine code only on Linux, on x86-64 or ARM64.");
}

// There is never a Jail to call these on.
Jail::~Jail() = default;
int Jail::input() const { return -1; }
int Jail::replies() const { return -1; }
void Jail::freeze() {}
void Jail::thaw() {}
std::string Jail::take_printed(size_t /*max_bytes*/) { return {}; }
std::string Jail::end() { return {}; }

}  // namespace rowtalk::sandbox

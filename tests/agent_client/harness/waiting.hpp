#pragma once

#include <functional>
#include <string>

#include "base/deadline.hpp"

namespace rowtalk::test {

/// Waits for `fd` to become readable. False if the deadline passes first.
bool wait_to_read(int fd, const Deadline& deadline);

/// Waits for `fd`, and appends what it has to `bytes`. False at its end or the deadline.
bool read_more(int fd, std::string& bytes, const Deadline& deadline);

/// Waits for something that another process is about to do. Throws after 60 s.
void wait_until(const std::function<bool()>& condition);

}  // namespace rowtalk::test

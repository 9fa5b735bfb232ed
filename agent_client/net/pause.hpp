#pragma once

#include "base/deadline.hpp"

namespace rowtalk::net {

/// Waits before a request is sent again. Throws as `deadline` does, if that passes first.
void pause(Seconds time, const Deadline& deadline);

}  // namespace rowtalk::net

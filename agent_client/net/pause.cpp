#include "net/pause.hpp"

#include <algorithm>
#include <thread>

namespace rowtalk::net {

void pause(Seconds time, const Deadline& deadline) {
  constexpr Seconds kGlance{0.02};  // Cancellation is only a flag.
  for (const Deadline end(time); !end.passed();) {
    deadline.check();
    std::this_thread::sleep_for(std::min(end.remaining(), kGlance));
  }
}

}  // namespace rowtalk::net

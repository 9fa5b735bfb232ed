#include "body_budget.hpp"

#include "base/heap.hpp"

namespace rowtalk::http {
namespace {

constexpr size_t kHugeBytes = 1 << 20;

}  // namespace

BodyBudget::Share BodyBudget::take(size_t bytes, const Deadline& deadline) {
  std::unique_lock lock(mutex_);
  while (taken_ + bytes > kMaxBytes) {
    if (deadline.passed()) {
      throw Refusal(503,
                    fmt::format("This token's other requests hold its limit of {} MiB. Try again "
                                "when they have finished.",
                                kMaxBytes >> 20),
                    {{"Retry-After", "1"}});
    }
    returned_.wait_for(lock, std::chrono::milliseconds(20));  // A cancellation does not notify.
  }
  taken_ += bytes;
  lock.unlock();
  return {nullptr, [this, bytes](void* /*nothing*/) {
            // Or each connection's thread would keep what its largest request took.
            if (bytes > kHugeBytes) return_freed_memory();
            const std::scoped_lock held(mutex_);
            taken_ -= bytes;
            returned_.notify_all();
          }};
}

}  // namespace rowtalk::http

#include "spool.hpp"

#include <unistd.h>

#include "base/error.hpp"
#include "base/random.hpp"
#include "base/writing.hpp"

namespace rowtalk {

Spool::Spool(const std::filesystem::path& folder, Send send)
    : folder_(folder), send_(std::move(send)) {
  make_private_folder(folder);
  const std::filesystem::path name = folder / ("spool-" + random_token(12));
  file_ = open_private_file(name);
  std::filesystem::remove(name);
  sender_ = std::thread(&Spool::send_all, this);
}

Spool::~Spool() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  sender_.join();
}

void Spool::push(std::string_view message, const Deadline& deadline) {
  if (end_ > kMaxBytes) drain(deadline);
  std::unique_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  if (unsent_.empty()) end_ = 0;  // For a reader that keeps up, the file stays small.
  lock.unlock();

  const Extent extent{end_, message.size()};
  if (::lseek(file_.get(), static_cast<off_t>(end_), SEEK_SET) < 0 ||
      !write_all(file_.get(), message)) {
    fail(ErrorKind::failed, "Cannot hold the rows in {}: {}.", folder_.string(),
         last_system_error());
  }
  end_ += message.size();
  lock.lock();
  unsent_.push_back(extent);
  changed_.notify_all();
}

void Spool::drain(const Deadline& deadline) {
  std::unique_lock lock(mutex_);
  while (!unsent_.empty() && !failure_) {
    deadline.check();
    changed_.wait_for(lock, std::chrono::milliseconds(20));  // A cancellation does not notify.
  }
  if (failure_) std::rethrow_exception(failure_);
}

void Spool::send_all() {
  std::string message;
  std::unique_lock lock(mutex_);
  while (!failure_) {
    changed_.wait(lock, [&] { return closing_ || !unsent_.empty(); });
    if (closing_) return;
    const auto [start, size] = unsent_.front();
    lock.unlock();
    std::exception_ptr failure;
    try {
      message.resize(size);
      if (::pread(file_.get(), message.data(), size, static_cast<off_t>(start)) !=
          std::ssize(message)) {
        fail(ErrorKind::failed, "Cannot read the rows back from {}.", folder_.string());
      }
      send_(message);
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    lock.lock();
    failure_ = failure;
    unsent_.pop_front();
    changed_.notify_all();
  }
}

}  // namespace rowtalk

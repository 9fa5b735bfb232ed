#include "intake.hpp"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <optional>
#include <utility>

#include <sys/types.h>

namespace rowtalk::postgres {
namespace {

constexpr size_t kSliceBytes = 1 << 20;

std::atomic<size_t> all_claimed = 0;

thread_local std::optional<size_t> left_in_turn;
thread_local size_t larger_piece = 0;

}  // namespace

size_t most_piece_bytes() { return std::max(kMaxPieceMiB << 20, larger_piece); }

LargerPieces::LargerPieces(size_t bytes) { larger_piece = bytes; }

LargerPieces::~LargerPieces() { larger_piece = 0; }

Oversized::Oversized()
    : Error(ErrorKind::invalid,
            fmt::format("A row or message from PostgreSQL is over the limit of {} MiB. Select or "
                        "return less, as with substr.",
                        most_piece_bytes() >> 20)) {}

Intake::Turn::Turn(Intake& intake) : intake_(intake) { left_in_turn = kSliceBytes; }

Intake::Turn::~Turn() {
  intake_.piece_ += kSliceBytes - std::exchange(left_in_turn, std::nullopt).value_or(kSliceBytes);
}

void Intake::release() { all_claimed -= std::exchange(claimed_, 0); }

void Intake::check() {
  if (piece_ > most_piece_bytes()) throw Oversized();
  if (piece_ <= std::max(claimed_, kGiantBytes)) return;
  all_claimed += piece_ - claimed_;
  claimed_ = piece_;
  const size_t most_shared = 2 * most_piece_bytes();
  if (all_claimed <= most_shared) return;
  release();  // At once, or those who look next would give up too.
  fail(
      ErrorKind::busy,
      "The giant rows of all calls on PostgreSQL together are over the limit of {} MiB. Try again.",
      most_shared >> 20);
}

}  // namespace rowtalk::postgres

#ifdef __linux__

// Declared here, since <sys/socket.h> may define a `recv` of its own, which checks its arguments.
extern "C" ssize_t recvfrom(int socket, void* buffer, size_t size, int flags, void* from,
                            void* from_size);

/// Takes the place of the C library's. All that libpq reads comes through it, encrypted or not.
extern "C" ssize_t recv(int socket, void* buffer, size_t size, int flags) {
  std::optional<size_t>& left = rowtalk::postgres::left_in_turn;
  if (left == 0) {
    errno = EAGAIN;
    return -1;
  }
  const ssize_t count =
      recvfrom(socket, buffer, std::min(size, left.value_or(size)), flags, nullptr, nullptr);
  if (left && count > 0) *left -= static_cast<size_t>(count);
  return count;
}

#endif

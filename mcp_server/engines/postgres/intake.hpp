#pragma once

#include <cstddef>

#include "base/error.hpp"

namespace rowtalk::postgres {

/// The most that is taken from the server in one piece: a streamed row, or all that is not
/// streamed.
inline constexpr size_t kMaxPieceMiB = 128;

/// That in bytes, or more while this thread has a LargerPieces.
size_t most_piece_bytes();

/// Lets this thread take pieces of `bytes` for as long as it lives.
class LargerPieces {
 public:
  explicit LargerPieces(size_t bytes);
  LargerPieces(const LargerPieces&) = delete;
  LargerPieces& operator=(const LargerPieces&) = delete;
  ~LargerPieces();
};

/// Room that libpq has made for more than this is not kept between calls.
inline constexpr size_t kGiantBytes = 8 << 20;

/// The server sent too large a piece, or would have.
class Oversized : public Error {
 public:
  Oversized();
};

/// Counts what libpq takes from one link. libpq has no limit of its own: it gathers a message of up
/// to 1 GB, perhaps in a single call, and then copies it.
class Intake {
 public:
  /// While one lasts, libpq reads at most a slice on this thread, and that is counted. It is then
  /// told that no more has arrived, so it must not be made to wait.
  class Turn {
   public:
    explicit Turn(Intake& intake);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

   private:
    Intake& intake_;
  };

  Intake() = default;
  Intake(const Intake&) = delete;
  Intake& operator=(const Intake&) = delete;
  ~Intake() { release(); }

  void start_piece() { piece_ = 0; }

  /// Bytes so far, give or take a slice.
  size_t piece() const { return piece_; }

  /// Throws Oversized, or `busy` if other links have taken the room for a piece of this size.
  void check();

  /// Once the link is closed.
  void release();

  /// Whether a giant piece has come. libpq keeps the room for it until the link is closed.
  bool is_swollen() const { return claimed_ > 0; }

 private:
  size_t piece_ = 0;
  size_t claimed_ = 0;  ///< Of the room that all links share.
};

}  // namespace rowtalk::postgres

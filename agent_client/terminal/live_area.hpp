#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

#include "terminal/styled.hpp"

namespace rowtalk::terminal {

/// The foot of the screen, which is drawn over and over: the unfinished end of an answer, and a
/// spinner with what is being waited for and for how long. It has a thread while the spinner turns.
///
/// It finds its lines by counting back from the cursor, so nothing else may move that: hold a Pause
/// to write. For the same reason, what is typed meanwhile is not echoed.
class LiveArea {
 public:
  /// Takes the area off the screen for as long as it lives.
  class Pause {
   public:
    explicit Pause(LiveArea& area);
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause();

   private:
    LiveArea& area_;
    std::lock_guard<std::recursive_mutex> lock_;
  };

  LiveArea(int fd, bool colour) : fd_(fd), colour_(colour) {}
  ~LiveArea();

  /// Starts the spinner and its clock afresh. An empty label stops it.
  void set_activity(std::string_view label);

  /// Shows as many of the last lines as the screen has room for.
  void set_draft(const Lines& lines);

 private:
  using Clock = std::chrono::steady_clock;

  Lines wanted() const;
  void draw();
  void mute_keyboard(bool muted);

  int fd_;
  bool colour_;
  std::recursive_mutex mutex_;
  int pauses_ = 0;
  std::string activity_;
  Clock::time_point started_;
  Lines draft_;
  Lines shown_;
  size_t columns_ = 0;  ///< Of the screen, when `shown_` was drawn.
  bool muted_ = false;
  bool had_echo_ = false;
  std::condition_variable_any sleeper_;
  std::jthread ticker_;
};

}  // namespace rowtalk::terminal

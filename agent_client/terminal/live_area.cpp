#include "live_area.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>
#include <unistd.h>

#include "terminal/interrupt.hpp"
#include "tty.hpp"

namespace rowtalk::terminal {
namespace {

constexpr std::chrono::milliseconds kTick{100};

}  // namespace

LiveArea::Pause::Pause(LiveArea& area) : area_(area), lock_(area.mutex_) {
  ++area_.pauses_;
  area_.draw();
}

LiveArea::Pause::~Pause() {
  --area_.pauses_;
  area_.draw();
}

LiveArea::~LiveArea() {
  set_draft({});
  set_activity("");
}

void LiveArea::set_activity(std::string_view label) {
  {
    const std::lock_guard lock(mutex_);
    activity_ = label;
    started_ = Clock::now();
    draw();
  }
  if (label.empty()) {
    ticker_ = {};
  } else if (!ticker_.joinable()) {
    ticker_ = std::jthread([this](const std::stop_token& stop) {
      std::unique_lock lock(mutex_);
      while (!sleeper_.wait_for(lock, stop, kTick, [&] { return stop.stop_requested(); })) draw();
    });
  }
}

void LiveArea::set_draft(const Lines& lines) {
  const std::lock_guard lock(mutex_);
  const size_t kept = std::min(lines.size(), std::max<size_t>(size_of(fd_).rows, 2) - 2);
  draft_.assign(lines.end() - static_cast<ptrdiff_t>(kept), lines.end());
  draw();
}

Lines LiveArea::wanted() const {
  constexpr std::array kFrames = {"⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"};
  if (pauses_ > 0) return {};
  const auto ticks = static_cast<size_t>((Clock::now() - started_) / kTick);
  // What takes less than a tick gets no spinner, which would only flicker.
  if (activity_.empty() || ticks == 0) return draft_;
  Line line(kFrames.at(ticks % kFrames.size()), Style::cyan);
  line.add(fmt::format(" {}… {}.{} s · Ctrl-C cancels", activity_, ticks / 10, ticks % 10),
           Style::dim);
  Lines lines = draft_;
  lines.push_back(line);
  return lines;
}

void LiveArea::draw() {
  mute_keyboard(pauses_ == 0 && (!activity_.empty() || !draft_.empty()));
  Lines lines = wanted();
  if (lines.empty() && shown_.empty()) return;
  const size_t columns = size_of(fd_).columns;
  for (Line& line : lines) line = line.cut_to(columns);
  // After a resize the terminal has wrapped the lines anew, and all are drawn again.
  const bool resized = std::exchange(columns_, columns) != columns;
  const auto same =
      resized ? 0 : static_cast<size_t>(std::ranges::mismatch(shown_, lines).in1 - shown_.begin());
  size_t stale_rows = 0;
  for (size_t i = same; i < shown_.size(); ++i) {
    stale_rows += (std::max<size_t>(shown_[i].width(), 1) + columns - 1) / columns;
  }
  std::string bytes = stale_rows == 0 ? "" : fmt::format("\r\x1b[{}A\x1b[J", stale_rows);
  bytes += render({lines.begin() + static_cast<ptrdiff_t>(same), lines.end()}, colour_);
  write_to_screen(fd_, bytes);
  shown_ = std::move(lines);
}

void LiveArea::mute_keyboard(bool muted) {
  if (std::exchange(muted_, muted) == muted) return;
  if (muted) {
    had_echo_ = set_echo(STDIN_FILENO, false);
  } else if (had_echo_) {
    set_echo(STDIN_FILENO, true);
  }
  echo_if_killed(muted && had_echo_);
}

}  // namespace rowtalk::terminal

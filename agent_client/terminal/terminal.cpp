#include "terminal/terminal.hpp"

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <utility>

#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "base/writing.hpp"
#include "live_area.hpp"
#include "terminal/input_history.hpp"
#include "tty.hpp"

namespace rowtalk::terminal {
namespace {

using Status = stdio::LineReader::Status;

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string harmless(std::string_view text) {
  std::string shown;
  while (true) {
    const size_t end = text.find_first_of("\n\t\x7f");
    shown += printable(text.substr(0, end));
    if (end == std::string_view::npos) return shown;
    // DEL is the one character that JSON may hold raw and that `printable` does not spell its way.
    shown += text[end] == '\x7f' ? "\\u007f" : text.substr(end, 1);
    text.remove_prefix(end + 1);
  }
}

[[noreturn]] void refuse_long_request() {
  fail(ErrorKind::invalid, "The request is over the limit of {} MiB.",
       Terminal::kMaxRequestBytes >> 20);
}

}  // namespace

Terminal::Stream::Stream(int descriptor)
    : fd(descriptor),
      is_terminal(descriptor >= 0 && ::isatty(descriptor) == 1),
      can_move(is_terminal && !variable("TERM").empty() && variable("TERM") != "dumb"),
      has_colour(is_terminal && variable("NO_COLOR").empty() && variable("TERM") != "dumb") {}

size_t Terminal::Stream::width() const { return is_terminal ? size_of(fd).columns : kUnlimited; }

Terminal::Terminal()
    : out_(STDOUT_FILENO),
      err_(STDERR_FILENO),
      interactive_(::isatty(STDIN_FILENO) == 1),
      animated_(out_.can_move && err_.can_move),
      input_(STDIN_FILENO, kMaxInputBytes),
      live_area_(std::make_unique<LiveArea>(err_.fd, err_.has_colour)) {}

Terminal::~Terminal() = default;

void Terminal::put(const Stream& stream, std::string_view text, Style style) {
  if (text.empty()) return;
  std::string bytes;
  append_styled(bytes, harmless(text), stream.has_colour ? style : Style::plain);
  open_line_ = text.ends_with('\n') ? -1 : stream.fd;
  write(stream, bytes);
}

void Terminal::put_lines(const Stream& stream, const Lines& lines) {
  const LiveArea::Pause pause(*live_area_);
  end_line();
  write(stream, render(lines, stream.has_colour));
}

void Terminal::write(const Stream& stream, std::string_view bytes) {
  if (write_all(stream.fd, bytes) || stream.fd != out_.fd) return;
  output_failed_ = true;
  if (errno == EPIPE) {  // As for any filter, a reader that has seen enough ends us quietly.
    std::signal(SIGPIPE, SIG_DFL);
    std::raise(SIGPIPE);
  }
}

void Terminal::put_line(const Stream& stream, std::string_view text, Style style) {
  const LiveArea::Pause pause(*live_area_);
  end_line();
  put(stream, text, style);
  if (!text.ends_with('\n')) put(stream, "\n", Style::plain);
}

void Terminal::end_line() {
  if (open_line_ >= 0) write_to_screen(std::exchange(open_line_, -1), "\n");
}

void Terminal::print(std::string_view text, Style style) { put_line(out_, text, style); }
void Terminal::note(std::string_view text, Style style) { put_line(err_, text, style); }
void Terminal::print(const Lines& lines) { put_lines(out_, lines); }
void Terminal::note(const Lines& lines) { put_lines(err_, lines); }

void Terminal::tell(std::string_view text, Style style) {
  Lines lines;
  hang(lines, lines_of(text, style), {}, err_.can_move ? err_.width() : kUnlimited);
  note(lines);
}

void Terminal::draft(const Lines& done, const Lines& rest) {
  std::optional<LiveArea::Pause> pause;
  if (!done.empty()) {
    pause.emplace(*live_area_);
    print(done);
  }
  live_area_->set_draft(rest);
}

void Terminal::set_activity(std::string_view label) {
  if (!animated_) return;
  if (!label.empty()) end_line();
  activity_ = label;
  live_area_->set_activity(label);
}

void Terminal::clear() {
  if (animated_) write(out_, "\x1b[H\x1b[2J");
}

void Terminal::print_exact(std::string_view text) {
  if (out_.is_terminal) return print(text);
  end_line();
  write(out_, std::string(text) + '\n');
}

void Terminal::stream(std::string_view piece) {
  if (open_line_ != out_.fd) end_line();
  put(out_, piece, Style::plain);
}

void Terminal::begin_note(std::string_view text, Style style) {
  set_activity("");
  end_line();
  put(err_, text, style);
}

void Terminal::end_note(std::string_view text, Style style) {
  if (open_line_ != err_.fd) begin_note(" ", Style::plain);
  put(err_, fmt::format(" {}", text), style);
  end_line();
}

void Terminal::progress(std::string_view label, int percent) {
  constexpr size_t kPercentPerCell = 4;
  const int shown = err_.is_terminal ? percent : percent / 10 * 10;
  if (std::exchange(percent_shown_, shown) == shown) return;
  if (!err_.is_terminal) return note(fmt::format("{}: {}%", label, percent));
  set_activity("");
  const std::string bar(static_cast<size_t>(percent) / kPercentPerCell, '#');
  write_to_screen(err_.fd, "\r");
  put(err_, fmt::format("{} [{:<{}}] {:3}%", label, bar, 100 / kPercentPerCell, percent),
      Style::plain);
}

void Terminal::tally(std::string_view text) {
  if (!err_.can_move || (text.empty() && open_line_ != err_.fd)) return;
  set_activity("");
  write(err_, "\r\x1b[K");
  open_line_ = -1;
  put(err_, text, Style::dim);
}

void Terminal::start_editing(LineEditor::Options options, const std::filesystem::path& history) {
  if (!interactive_ || !err_.is_terminal) return;
  editor_.emplace(std::move(options), LineEditor::Abilities{err_.has_colour, err_.can_move},
                  kMaxRequestBytes);
  history_ = history;
  try {
    for (const std::string& entry : load_history(history_)) editor_->remember(entry);
  } catch (const Error& error) {
    give_up_history(error);
  }
}

void Terminal::give_up_history(const Error& error) {
  history_.clear();
  note(fmt::format("What you type will not be kept. {}", error.what()), Style::yellow);
}

std::optional<std::string> Terminal::read_request(std::string_view prompt,
                                                  const Cancellation& cancellation) {
  if (interactive_) note("");
  const auto text = editor_ ? read_edited(prompt, cancellation) : read_line(prompt, cancellation);
  if (!text) return std::nullopt;
  if (text->size() > kMaxRequestBytes) refuse_long_request();
  return std::string(trim(without_bom(*text)));
}

std::optional<std::string> Terminal::read_edited(std::string_view prompt,
                                                 const Cancellation& cancellation) {
  std::optional<std::string> text = editor_->read(prompt, cancellation);
  if (!text || trim(*text).empty()) return text;
  editor_->remember(*text);
  try {
    if (!history_.empty()) append_history(history_, *text);
  } catch (const Error& error) {
    give_up_history(error);
  }
  return text;
}

std::optional<std::string> Terminal::read_line(std::string_view prompt,
                                               const Cancellation& cancellation) {
  if (interactive_) begin_note(fmt::format("{} ", prompt), Style::bold);
  const auto [status, line] = input_.next(Deadline::never(&cancellation));
  if (status == Status::closed) return std::nullopt;
  if (interactive_) open_line_ = -1;  // The terminal has echoed the line's end.
  if (status == Status::too_long) refuse_long_request();
  // A terminal drops what is typed past this, and a request could lose its last condition.
  constexpr size_t kTerminalLineBytes = 4095;
  if (interactive_ && line.size() >= kTerminalLineBytes) {
    fail(ErrorKind::invalid,
         "The terminal cut that request off at {} bytes, so it was not sent. Shorten it, or pipe "
         "it in.",
         kTerminalLineBytes);
  }
  return std::string(line);
}

std::string Terminal::read_all(const Cancellation& cancellation) {
  std::string text;
  while (true) {
    const auto [status, line] = input_.next(Deadline::never(&cancellation));
    if (status == Status::closed) return text;
    if (status == Status::too_long || text.size() + line.size() > kMaxInputBytes) {
      fail(ErrorKind::invalid, "The input is over the limit of {} MiB.", kMaxInputBytes >> 20);
    }
    text.append(line) += '\n';
  }
}

/// Where a person can be asked. With one of the two streams redirected, that is /dev/tty.
struct Terminal::Console {
  explicit Console(const Terminal& terminal)
      : tty(terminal.interactive_ != terminal.err_.is_terminal
                ? ::open("/dev/tty", O_RDWR | O_CLOEXEC)
                : -1),
        keyboard(terminal.interactive_ ? STDIN_FILENO : tty.get()),
        screen(terminal.err_.is_terminal ? terminal.err_ : Stream(tty.get())) {}

  bool exists() const { return keyboard >= 0 && screen.is_terminal; }

  Descriptor tty;
  int keyboard;
  Stream screen;
};

std::optional<bool> Terminal::confirm(std::string_view preview, std::string_view question,
                                      const Cancellation& cancellation) {
  const Console console(*this);
  show_preview(console.exists() ? console.screen : err_, preview);
  if (!console.exists()) return std::nullopt;
  const std::string answer =
      ascii_lower(ask(console, fmt::format("{} [y/N]", question), cancellation).value_or(""));
  return answer == "y" || answer == "yes";
}

std::optional<std::string> Terminal::enter(std::string_view prompt,
                                           const Cancellation& cancellation) {
  const Console console(*this);
  return console.exists() ? ask(console, prompt, cancellation) : std::nullopt;
}

void Terminal::show_preview(const Stream& stream, std::string_view preview) {
  while (!preview.empty()) {
    const std::string_view line = preview.substr(0, preview.find('\n'));
    preview.remove_prefix(std::min(line.size() + 1, preview.size()));
    const Style other = line.starts_with("+ ") ? Style::green : Style::plain;
    const Style style = line.starts_with("- ") ? Style::red : other;
    // The rest of a long line is set deeper, so that it cannot pass for a line of its own.
    Lines lines;
    hang(lines, {Line(line, style)}, Line("  ", style), Line("    "),
         stream.can_move ? stream.width() : kUnlimited);
    put_lines(stream, lines);
  }
}

std::optional<std::string> Terminal::ask(const Console& console, std::string_view prompt,
                                         const Cancellation& cancellation) {
  const std::string activity = activity_;
  set_activity("");
  const auto start = std::chrono::steady_clock::now();
  ::tcflush(console.keyboard, TCIFLUSH);
  put(console.screen, fmt::format("  {} ", prompt), Style::bold);
  stdio::LineReader reader(console.keyboard, kMaxRequestBytes);
  std::optional<std::string> answer;
  try {
    const auto [status, line] = reader.next(Deadline::never(&cancellation));
    if (status == Status::line) answer = trim(line);
  } catch (const Error&) {
    answer.reset();  // Cancelled, which the caller will see for itself.
  }
  if (answer) open_line_ = -1;  // The terminal has echoed the line's end.
  end_line();
  time_asking_ += std::chrono::steady_clock::now() - start;
  set_activity(activity);
  return answer;
}

}  // namespace rowtalk::terminal

#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/deadline.hpp"
#include "base/error.hpp"
#include "stdio/lines.hpp"
#include "terminal/line_editor.hpp"
#include "terminal/styled.hpp"

namespace rowtalk::terminal {

class LiveArea;

/// The one owner of the standard streams. Results go to stdout and all else to stderr. Whatever it
/// is given to show, only line ends and tabs get through as control characters; the rest become
/// visible escapes. SIGPIPE must be ignored.
class Terminal {
 public:
  static constexpr size_t kMaxRequestBytes = 1 << 20;
  static constexpr size_t kMaxInputBytes = 64 << 20;

  Terminal();
  ~Terminal();

  /// Whether a person is typing the input.
  bool interactive() const { return interactive_; }

  /// Whether a person seems to be at hand for `confirm`.
  bool attended() const { return interactive_ || err_.is_terminal; }

  /// Whether stdout is a screen, on which text may be shown before it is known to be the result.
  bool live() const { return out_.is_terminal; }

  /// Whether the screen can be drawn over, as `draft` and `set_activity` do.
  bool animated() const { return animated_; }

  /// For when others write to stderr too, and would spoil what is drawn over.
  void stop_animating() { animated_ = false; }

  // The present width of stdout and of stderr. kUnlimited for one that is not a screen.
  size_t width() const { return out_.width(); }
  size_t note_width() const { return err_.width(); }

  bool has_colour() const { return out_.has_colour; }

  /// Writes whole lines to stdout. Valid JSON stays valid, with the same value.
  void print(std::string_view text, Style style = Style::plain);
  void print(const Lines& lines);

  /// As `print`, for SQL, which has no escapes: into a file or a pipe it goes byte for byte.
  void print_exact(std::string_view text);

  /// Writes a piece of text to stdout, and leaves the line open for more.
  void stream(std::string_view piece);

  /// Prints `done`, and shows `rest` below it in place of the last call's. Only if `animated`.
  void draft(const Lines& done, const Lines& rest);

  /// Shows a spinner, `label` and the time since this call, below any draft. An empty label
  /// ends it. Does nothing unless `animated`.
  void set_activity(std::string_view label);

  /// Empties the screen, if it is `animated`.
  void clear();

  /// Writes whole lines to stderr.
  void note(std::string_view text, Style style = Style::plain);
  void note(const Lines& lines);

  /// As `note`, for prose: on a screen it is wrapped between words.
  void tell(std::string_view text, Style style = Style::plain);

  /// Starts a line on stderr for `end_note` to finish. If other output comes between them, the
  /// second half gets a line of its own.
  void begin_note(std::string_view text, Style style);
  void end_note(std::string_view text, Style style);

  /// Shows how far some work is: in place on a screen, and elsewhere as a line for each tenth.
  void progress(std::string_view label, int percent);

  /// Shows a count in place of the last one, if stderr is a screen. An empty text removes it.
  void tally(std::string_view text);

  /// Ends a line that was left open.
  void end_line();

  /// Whether any of stdout was lost, to a full disk for one.
  bool output_failed() const { return output_failed_; }

  /// From now on, a person who types requests can edit them, and they are kept in `history`.
  void start_editing(LineEditor::Options options, const std::filesystem::path& history);

  /// The next line of input, or the next text typed after `prompt`. Nothing at its end. Throws an
  /// Error on cancellation, or for one over kMaxRequestBytes.
  std::optional<std::string> read_request(std::string_view prompt,
                                          const Cancellation& cancellation);

  /// All of the input. Throws an Error on cancellation, or past kMaxInputBytes.
  std::string read_all(const Cancellation& cancellation);

  /// Shows a preview, with its "- " and "+ " lines as a diff, and asks `question`. Only a yes
  /// typed after the question is a yes: never type-ahead, and never piped input. Returns nothing if
  /// there is no terminal to ask on.
  std::optional<bool> confirm(std::string_view preview, std::string_view question,
                              const Cancellation& cancellation);

  /// Asks for a line of text, on the same terms as `confirm`. Nothing if none is given.
  std::optional<std::string> enter(std::string_view prompt, const Cancellation& cancellation);

  /// All the time so far that `confirm` and `enter` have waited for the person.
  Seconds time_asking() const { return time_asking_; }

 private:
  struct Console;
  struct Stream {
    explicit Stream(int descriptor);

    size_t width() const;

    int fd;
    bool is_terminal;
    bool can_move;  ///< It obeys the sequences that move the cursor.
    bool has_colour;
  };

  void write(const Stream& stream, std::string_view bytes);
  void put_lines(const Stream& stream, const Lines& lines);
  std::optional<std::string> read_line(std::string_view prompt, const Cancellation& cancellation);
  std::optional<std::string> read_edited(std::string_view prompt, const Cancellation& cancellation);
  void give_up_history(const Error& error);
  void put(const Stream& stream, std::string_view text, Style style);
  void put_line(const Stream& stream, std::string_view text, Style style);
  void show_preview(const Stream& stream, std::string_view preview);
  std::optional<std::string> ask(const Console& console, std::string_view prompt,
                                 const Cancellation& cancellation);

  Stream out_;
  Stream err_;
  bool interactive_;
  bool animated_;
  stdio::LineReader input_;
  std::unique_ptr<LiveArea> live_area_;
  std::string activity_;
  std::optional<LineEditor> editor_;
  std::filesystem::path history_;  ///< Empty if it cannot be used.
  Seconds time_asking_{0};
  int open_line_ = -1;  ///< The descriptor on which the last line has no end yet.
  int percent_shown_ = -1;
  bool output_failed_ = false;
};

}  // namespace rowtalk::terminal

#include "terminal/line_editor.hpp"

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <cstdio>
#include <cwchar>
#include <utility>

#include <histedit.h>
#include <poll.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "held_signals.hpp"
#include "pastes.hpp"
#include "terminal/input_history.hpp"
#include "terminal/styled.hpp"
#include "tty.hpp"

namespace rowtalk::terminal {
namespace {

constexpr int kScreen = STDERR_FILENO;
constexpr std::string_view kPasteEnd = "\x1b[201~";

/// The longest start that all share, whatever its ASCII case.
std::string shared_start(const std::vector<std::string>& choices) {
  std::string_view shared = choices.front();
  for (const std::string& choice : choices) {
    const auto same = [](char a, char b) { return equal_ignoring_ascii_case({&a, 1}, {&b, 1}); };
    const auto end = std::ranges::mismatch(shared, choice, same).in1;
    shared = utf8_prefix(shared, static_cast<size_t>(end - shared.begin()));
  }
  return std::string(shared);
}

std::string in_columns(const std::vector<std::string>& choices, size_t width) {
  constexpr size_t kMostRows = 10;
  size_t pitch = 1;
  for (const std::string& choice : choices) pitch = std::max(pitch, Line(choice).width() + 2);
  const size_t across = std::max<size_t>(1, width / pitch);
  const size_t shown = std::min(choices.size(), across * kMostRows);
  std::string text;
  for (size_t first = 0; first < shown; first += across) {
    Line row;
    for (size_t i = first; i < std::min(first + across, shown); ++i) {
      row.add_spaces((i - first) * pitch - row.width()).add(choices[i]);
    }
    text += row.trim_end().text() + '\n';
  }
  return shown == choices.size() ? text
                                 : text + fmt::format("and {} more\n", choices.size() - shown);
}

}  // namespace

struct LineEditor::State {
  using Key = unsigned char (State::*)();

  Options options;
  Abilities abilities;
  size_t max_bytes;
  std::unique_ptr<History, decltype(&history_end)> past{history_init(), history_end};
  std::unique_ptr<EditLine, decltype(&el_end)> editor{nullptr, el_end};
  Pastes pastes;

  // During `read`:
  std::string prompt;
  size_t prompt_width = 0;
  const Cancellation* cancellation = nullptr;
  HeldSignals* signals = nullptr;
  bool overfull = false;

  EditLine* el() const { return editor.get(); }

  static State& of(EditLine* el) {
    void* state = nullptr;
    el_get(el, EL_CLIENTDATA, &state);
    return *static_cast<State*>(state);
  }

  template <Key kKey>
  void define(const wchar_t* name, std::initializer_list<const wchar_t*> keys) {
    unsigned char (*const call)(EditLine*, wint_t) = [](EditLine* el, wint_t) {
      return (of(el).*kKey)();
    };
    el_wset(el(), EL_ADDFN, name, name, call);
    bind(name, keys);
  }

  void bind(const wchar_t* name, std::initializer_list<const wchar_t*> keys) const {
    for (const wchar_t* key : keys) el_wset(el(), EL_BIND, key, name, nullptr);
  }

  std::string before_cursor() const { return {el_line(el())->buffer, el_line(el())->cursor}; }
  std::string whole() const { return {el_line(el())->buffer, el_line(el())->lastchar}; }

  /// With this on, a terminal marks a paste, so that its line ends do not count as Enter.
  void mark_pastes(bool on) const {
    if (abilities.movement) write_to_screen(kScreen, on ? "\x1b[?2004h" : "\x1b[?2004l");
  }

  /// How many rows `text` takes after the prompt, less one.
  size_t rows_below_prompt(std::string_view text) const {
    const size_t columns = size_of(kScreen).columns;
    size_t rows = 0;
    size_t indent = prompt_width;
    for (const Line& line : lines_of(text))
      rows += 1 + (std::exchange(indent, 0) + line.width()) / columns;
    return rows - 1;
  }

  /// Draws the prompt afresh, with `above` over it.
  void redraw(std::string_view above = "") const {
    std::fflush(stderr);
    const size_t up = rows_below_prompt(before_cursor());
    write_to_screen(kScreen, abilities.movement ? '\r' + repeated("\x1b[A", up) + "\x1b[J" : "\n");
    write_to_screen(kScreen, above);
    el_resize(el());
    el_set(el(), EL_REFRESH);
  }

  void obey(int signal) const {
    if (signal == SIGWINCH) return redraw();
    mark_pastes(false);
    el_set(el(), EL_PREP_TERM, 0);
    signals->deliver(signal);
    el_set(el(), EL_PREP_TERM, 1);
    mark_pastes(true);
    el_set(el(), EL_REFRESH);
  }

  /// One at a time, so that what is typed ahead stays with the terminal, where a question can
  /// discard it. Nothing at the end of input or on cancellation.
  std::optional<char> next_byte() const {
    constexpr int kSliceMs = 200;  // A signal ends the wait, unless it came just before it.
    while (!cancellation->requested()) {
      if (const int signal = signals->take()) obey(signal);
      pollfd input{STDIN_FILENO, POLLIN, 0};
      if (::poll(&input, 1, kSliceMs) <= 0) continue;
      char byte = 0;
      const ssize_t count = ::read(STDIN_FILENO, &byte, 1);
      if (count == 1) return byte;
      if (count == 0 || (errno != EINTR && errno != EAGAIN)) break;
    }
    return std::nullopt;
  }

  int next_character(wchar_t* character) const {
    std::mbstate_t partial{};
    while (const std::optional<char> byte = next_byte()) {
      const size_t result = std::mbrtowc(character, &*byte, 1, &partial);
      if (result <= 1) return 1;
      if (result == static_cast<size_t>(-1)) partial = {};
    }
    *character = L'\0';
    return 0;
  }

  unsigned char new_line() {
    el_insertstr(el(), "\n");
    return CC_REFRESH;
  }

  unsigned char enter() {
    const std::string text = whole();
    const bool at_end = before_cursor().size() == text.size();
    if (at_end && text.ends_with('\\')) {
      el_deletestr(el(), 1);
      return new_line();
    }
    if (options.is_unfinished(pastes.unfold(text))) {
      const std::string hint = std::exchange(options.why_unfinished, "");
      if (!hint.empty()) redraw(render({Line(hint, Style::dim)}, abilities.colour));
      return new_line();
    }
    el_wpush(el(), L"\x1b[0~");
    return CC_NORM;
  }

  unsigned char paste() {
    std::string text;
    while (!text.ends_with(kPasteEnd)) {
      const std::optional<char> byte = next_byte();
      if (!byte) return CC_EOF;
      if (*byte != '\0') text += *byte;
      if (text.size() <= max_bytes + 2 * kPasteEnd.size()) continue;
      overfull = true;
      text.erase(0, text.size() - kPasteEnd.size());
    }
    if (overfull) return CC_EOF;
    text.resize(text.size() - kPasteEnd.size());
    const bool inserted = el_insertstr(el(), pastes.fold(text, size_of(kScreen)).c_str()) == 0;
    return inserted ? CC_REFRESH : CC_ERROR;
  }

  unsigned char complete() {
    const std::string before = before_cursor();
    const auto [start, choices] = options.complete(before);
    if (choices.empty()) return CC_ERROR;
    const std::string_view typed = std::string_view(before).substr(start);
    const std::string shared = shared_start(choices);
    if (choices.size() > 1 && shared.size() <= typed.size()) {
      redraw(in_columns(choices, size_of(kScreen).columns));
      return CC_NORM;
    }
    const auto starts_character = [](char byte) { return (byte & 0xc0) != 0x80; };
    el_deletestr(el(), static_cast<int>(std::ranges::count_if(typed, starts_character)));
    el_insertstr(el(), shared.c_str());
    return CC_REFRESH;
  }

  // Within a text of several lines the arrows move by line, and at its edges through the history.
  unsigned char up() {
    el_wpush(el(), before_cursor().find('\n') == std::string::npos ? L"\x1b[90~" : L"\x1b[91~");
    return CC_NORM;
  }

  unsigned char down() {
    const bool on_last = whole().find('\n', before_cursor().size()) == std::string::npos;
    el_wpush(el(), on_last ? L"\x1b[92~" : L"\x1b[93~");
    return CC_NORM;
  }

  void bind_keys() {
    define<&State::enter>(L"rowtalk-enter", {L"^M", L"^J"});
    define<&State::new_line>(L"rowtalk-new-line", {L"\\e^M", L"\\e^J"});
    define<&State::paste>(L"rowtalk-paste", {L"\\e[200~"});
    define<&State::complete>(L"rowtalk-complete", {L"^I"});
    define<&State::up>(L"rowtalk-up", {L"\\e[A", L"\\eOA"});
    define<&State::down>(L"rowtalk-down", {L"\\e[B", L"\\eOB"});
    bind(L"em-inc-search-prev", {L"^R"});
    bind(L"ed-delete-prev-word", {L"^W"});
    bind(L"ed-delete-next-char", {L"\\e[3~"});
    bind(L"ed-move-to-beg", {L"\\e[1~"});
    bind(L"ed-move-to-end", {L"\\e[4~"});
    bind(L"ed-prev-word", {L"\\e[1;5D", L"\\e[1;3D"});
    bind(L"em-next-word", {L"\\e[1;5C", L"\\e[1;3C"});
    // libedit's own functions can be reached only through keys, so ours push these unused ones.
    bind(L"ed-newline", {L"\\e[0~"});
    bind(L"ed-prev-history", {L"\\e[90~"});
    bind(L"ed-prev-line", {L"\\e[91~"});
    bind(L"ed-next-history", {L"\\e[92~"});
    bind(L"ed-next-line", {L"\\e[93~"});
  }
};

LineEditor::LineEditor(Options options, Abilities abilities, size_t max_bytes)
    : state_(std::make_unique<State>(std::move(options), abilities, max_bytes)) {
  // All of Rowtalk's text is UTF-8, and in any other locale libedit would drop what is not ASCII.
  if (std::setlocale(LC_CTYPE, "C.UTF-8") == nullptr) std::setlocale(LC_CTYPE, "en_US.UTF-8");
  state_->editor.reset(el_init("rowtalk", stdin, stderr, stderr));
  EditLine* el = state_->el();
  if (el == nullptr) fail(ErrorKind::failed, "Cannot set the terminal up for editing.");
  HistEvent event;
  history(state_->past.get(), &event, H_SETSIZE, static_cast<int>(kMaxHistoryEntries));
  history(state_->past.get(), &event, H_SETUNIQUE, 1);
  el_set(el, EL_CLIENTDATA, state_.get());
  el_set(el, EL_HIST, history, state_->past.get());
  el_set(el, EL_PROMPT_ESC, +[](EditLine* self) { return State::of(self).prompt.data(); }, '\1');
  el_wset(
      el, EL_GETCFN, +[](EditLine* self, wchar_t* character) {
        return State::of(self).next_character(character);
      });
  el_set(el, EL_EDITOR, "emacs");
  el_source(el, nullptr);  // First, since a choice of vi's keys there resets every binding.
  state_->bind_keys();
}

LineEditor::~LineEditor() = default;

std::optional<std::string> LineEditor::read(std::string_view prompt,
                                            const Cancellation& cancellation) {
  State& state = *state_;
  const Line shown(prompt);
  const bool coloured = state.abilities.colour && state.abilities.movement;
  state.prompt = fmt::format("{}{}{} ", coloured ? "\1\x1b[1;36m\1" : "", shown.text(),
                             coloured ? "\1\x1b[0m\1" : "");
  state.prompt_width = shown.width() + 1;
  state.cancellation = &cancellation;
  state.overfull = false;
  HeldSignals signals;
  state.signals = &signals;

  el_set(state.el(), EL_PREP_TERM, 1);  // Before the prompt shows, so that no key is echoed twice.
  state.mark_pastes(true);
  int count = 0;
  const char* line = el_gets(state.el(), &count);
  state.mark_pastes(false);
  if (line != nullptr) {
    std::string text = state.pastes.unfold(line);
    if (text.ends_with('\n')) text.pop_back();
    return text;
  }
  const size_t below =
      state.rows_below_prompt(state.whole()) - state.rows_below_prompt(state.before_cursor());
  write_to_screen(kScreen, repeated("\n", below + 1));
  Deadline::never(&cancellation).check();
  if (!state.overfull) return std::nullopt;
  fail(ErrorKind::invalid, "That paste is over the limit of {} MiB.", state.max_bytes >> 20);
}

void LineEditor::remember(std::string_view entry) {
  HistEvent event;
  history(state_->past.get(), &event, H_ENTER,
          state_->pastes.fold(entry, size_of(kScreen)).c_str());
}

}  // namespace rowtalk::terminal

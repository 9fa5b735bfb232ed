#include "sandbox/interpreter.hpp"

#include <array>

#include "base/json.hpp"
#include "base/text.hpp"
#include "jail.hpp"
#include "scripts.hpp"
#include "stdio/lines.hpp"

namespace rowtalk::sandbox {
namespace {

constexpr size_t kMaxMessageBytes = 16 << 20;
constexpr size_t kMaxProblemBytes = 3000;
constexpr Seconds kPatience{60};

Jail::Plan plan_for(const Interpreter::Settings& settings) {
  return {.command = {settings.python.program, "-I", "-S", "-B", "-u", "-X", "utf8", "-X",
                      "int_max_str_digits=0", "-c", kLoadScript, "shim_values", kShimValuesScript,
                      "shim_loops", kShimLoopsScript, "shim", kShimScript},
          .readable = settings.python.needs,
          .secrets = settings.secrets};
}

std::string setup_for(const Interpreter::Settings& settings) {
  constexpr std::array kKinds = {"reads", "changes", "undoes", "foreign"};
  Json setup = {{"path", settings.python.modules},
                {"safe_imports", safe_modules()},
                {"imports", settings.imports},
                {"max_message", kMaxMessageBytes},
                {"functions", Json::array()}};
  for (const Function& function : settings.functions) {
    Json keys = Json::object();
    for (const Function::Parameter& each : function.parameters) keys[each.name] = each.key;
    setup["functions"].push_back({{"name", function.name},
                                  {"tool", function.tool},
                                  {"kind", kKinds.at(static_cast<size_t>(function.kind))},
                                  {"signature", function.signature()},
                                  {"description", function.description},
                                  {"keys", std::move(keys)}});
  }
  return dump(setup);
}

}  // namespace

/// One life of the interpreter. shim.py describes the messages.
class Interpreter::Process {
 public:
  Process(const Settings& settings, const Cancellation& cancellation)
      : jail_(plan_for(settings)), reader_(jail_.replies(), kMaxMessageBytes) {
    Json ready;
    try {
      ready = exchange("setup", setup_for(settings), Deadline(kPatience, &cancellation));
    } catch (const Error& error) {
      Deadline::never(&cancellation).check();
      fail(ErrorKind::invalid, "{} did not start in the sandbox. {} {}", settings.python.program,
           error.what(), trim(jail_.take_printed(kMaxProblemBytes)));
    }
    if (const std::string& module = text_member(ready, "missing"); !module.empty()) {
      fail(ErrorKind::invalid,
           "--allow-import names {}, which is not installed for {}. Install it, or put another "
           "python3 first on PATH.",
           module, settings.python.program);
    }
  }

  Jail& jail() { return jail_; }

  /// Throws if the process is not fit to go on.
  Result run(std::string_view code, const Host& host, Seconds time_left,
             const Cancellation& cancellation) {
    const auto on_its_clock = [&](std::string_view kind, std::string_view text) {
      const Deadline deadline(time_left, &cancellation);
      deadline.check();  // It may send so much ahead that reading never has to wait.
      Json message = exchange(kind, text, deadline);
      time_left = deadline.remaining();
      return message;
    };
    Json message = on_its_clock("code", code);
    while (member(message, "tool").is_string() && member(message, "arguments").is_object()) {
      const auto [text, error] = host(text_member(message, "tool"), dump(message["arguments"]));
      message = on_its_clock(error ? name_of(*error) : "result", text);
    }
    if (!member(message, "problem").is_string()) fail_on_nonsense();
    Result result{.problem = abbreviate(text_member(message, "problem"), kMaxProblemBytes)};
    if (member(message, "answer").is_string()) result.answer = text_member(message, "answer");
    return result;
  }

 private:
  [[noreturn]] static void fail_on_nonsense() {
    fail(ErrorKind::failed, "The code disturbed the interpreter's link to Rowtalk.");
  }

  /// Sends a text, and lets the process run until it has sent a message back.
  Json exchange(std::string_view kind, std::string_view text, const Deadline& deadline) {
    using Status = stdio::LineReader::Status;
    jail_.thaw();
    const bool sent = stdio::write_line(
        jail_.input(), fmt::format("{} {}\n{}", kind, text.size(), text), deadline);
    const auto [status, line] =
        sent ? reader_.next(deadline) : stdio::LineReader::Result{Status::closed};
    jail_.freeze();
    if (status == Status::closed) fail(ErrorKind::failed, "Python ended ({}).", jail_.end());
    if (status == Status::too_long) fail_on_nonsense();
    return parse_json_if_valid(line).value_or(nullptr);
  }

  Jail jail_;
  stdio::LineReader reader_;
};

const std::vector<std::string>& safe_modules() {
  static const std::vector<std::string> modules = {
      "base64",   "bisect",      "calendar", "collections", "copy",      "csv",       "dataclasses",
      "datetime", "decimal",     "difflib",  "enum",        "fractions", "functools", "hashlib",
      "heapq",    "html",        "io",       "itertools",   "json",      "math",      "operator",
      "pprint",   "random",      "re",       "statistics",  "string",    "textwrap",  "time",
      "typing",   "unicodedata", "uuid",     "zoneinfo"};
  return modules;
}

Interpreter::Interpreter(Settings settings, const Cancellation& cancellation)
    : settings_(std::move(settings)),
      process_(std::make_unique<Process>(settings_, cancellation)) {}

Interpreter::~Interpreter() = default;

Interpreter::Result Interpreter::run(std::string_view code, const Host& host,
                                     const Cancellation& cancellation) {
  if (!process_) process_ = std::make_unique<Process>(settings_, cancellation);
  // Whatever is thrown, a process that is in the middle of a block is not kept.
  std::unique_ptr<Process> process = std::move(process_);
  Jail& jail = process->jail();
  Result result;
  try {
    result = process->run(code, host, settings_.timeout, cancellation);
    process_ = std::move(process);
  } catch (const Error& error) {
    jail.end();
    result.problem = fmt::format(
        "{} The interpreter was stopped, so all its variables, imports and files are gone.",
        error.kind() == ErrorKind::timeout
            ? fmt::format("The code ran for over {:g} seconds.", settings_.timeout.count())
            : error.what());
  }
  result.printed = jail.take_printed(settings_.max_bytes);
  return result;
}

}  // namespace rowtalk::sandbox

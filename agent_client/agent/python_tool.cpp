#include "python_tool.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "base/text.hpp"
#include "grounding.hpp"
#include "mcp/extensions.hpp"
#include "prompt.hpp"

namespace rowtalk::agent {
namespace {

constexpr int kMaxApprovals = 5;
constexpr int kWaitFactor = 10;
constexpr size_t kMaxResultBytes = 128 << 20;

/// Puts the pieces of a whole result together again, as the text that a short one has.
class WholeResult : public rows::Sink {
 public:
  void begin(std::span<const std::string> columns) override {
    text = fmt::format(R"({{"columns":{},"rows":[)",
                       dump(std::vector(columns.begin(), columns.end())));
  }

  void add(std::span<const rows::Cell> row) override {
    text += rows_++ == 0 ? "[" : ",[";
    for (const rows::Cell& cell : row)
      text.append(&cell == row.data() ? "" : ",").append(cell.json);
    text += ']';
    if (text.size() > kMaxResultBytes) {
      fail(ErrorKind::invalid,
           "The result is over {} MiB, and none of it was kept. Read fewer columns, read it in "
           "parts, or sum it up in SQL.",
           kMaxResultBytes >> 20);
    }
  }

  void end() override { text += fmt::format(R"(],"row_count":{},"truncated":false}})", rows_); }

  std::string text;

 private:
  int64_t rows_ = 0;
};

/// The calls that one block makes.
class Calls {
 public:
  Calls(servers::Toolbox& toolbox, std::span<const mcp::Tool> tools, Errand& errand,
        Seconds timeout)
      : toolbox_(toolbox), tools_(tools), errand_(errand), timeout_(timeout) {}

  mcp::ToolResult make(const std::string& name, const std::string& arguments) {
    const auto tool = std::ranges::find(tools_, name, &mcp::Tool::name);
    if (tool == tools_.end()) return {"There is no such tool.", ErrorKind::invalid};
    if (waited_ > timeout_ * kWaitFactor) {
      fail(ErrorKind::failed, "The code's calls took over {:g} seconds in all.",
           timeout_.count() * kWaitFactor);
    }
    const auto start = std::chrono::steady_clock::now();
    const int approvals = approvals_;
    mcp::ToolResult result = tool->read_only ? read(*tool, arguments) : write(*tool, arguments);
    // A person may take as long as they like.
    if (approvals_ == approvals) waited_ += std::chrono::steady_clock::now() - start;
    return result;
  }

  /// What the model must know of the writes, whatever the code printed or caught.
  const std::vector<std::string>& notes() const { return notes_; }

  /// Why no more writes are sent, once that is so.
  const std::optional<mcp::ToolResult>& refusal() const { return refusal_; }

 private:
  mcp::ToolResult read(const mcp::Tool& tool, const std::string& arguments) {
    if (tool.name != "query" && tool.name != "read_records") {
      return errand_.call(tool, arguments).result;
    }
    try {
      WholeResult rows;
      toolbox_.read_whole(tool, arguments, rows, errand_.cancellation, options_for_code());
      return {std::move(rows.text)};
    } catch (const Error& error) {
      return {error.what(), error.kind()};
    }
  }

  mcp::ToolResult write(const mcp::Tool& tool, const std::string& arguments) {
    const servers::OtherServers& others = toolbox_.others();
    const bool is_foreign = others.has(tool.name);
    const bool asks = is_foreign && !others.trusts(tool.name);
    if (!refusal_ && approvals_ == kMaxApprovals && (asks || !is_foreign)) {
      refusal_ = {fmt::format("A block may make {} calls that are approved one by one, so the rest "
                              "were not sent. Send writes together, in `with one_change():`.",
                              kMaxApprovals),
                  ErrorKind::denied};
    }
    if (refusal_) return *refusal_;
    servers::Outcome outcome = errand_.call(tool, arguments);
    if (outcome.declined()) refusal_ = outcome.result;
    if (asks || outcome.committed || outcome.declined()) ++approvals_;
    if (const auto& change = outcome.committed) {
      notes_.push_back(fmt::format("Committed change {}{}{}: {}. Do not repeat it.", change->number,
                                   change->database.empty() ? "" : " in ", change->database,
                                   change->effect));
    } else if (outcome.unanswered) {
      notes_.push_back(outcome.result.text);
    }
    if (outcome.unanswered) {  // Code that tries again on an error would make the change twice.
      outcome.result.error = ErrorKind::failed;
      refusal_ = {"A write went unanswered, so this block could send no more.", ErrorKind::denied};
    }
    return std::move(outcome.result);
  }

  servers::Toolbox& toolbox_;
  std::span<const mcp::Tool> tools_;
  Errand& errand_;
  Seconds timeout_;
  Seconds waited_{0};
  int approvals_ = 0;  ///< Counted under --yes too, since each change takes an undo of its own.
  std::optional<mcp::ToolResult> refusal_;
  std::vector<std::string> notes_;
};

std::vector<mcp::Tool> callable(const servers::Toolbox& toolbox, const std::vector<OwnTool*>& own) {
  std::vector<mcp::Tool> tools = toolbox.tools();
  for (const OwnTool* each : own) tools.push_back(each->tool());
  return tools;
}

sandbox::Interpreter::Settings with_functions(sandbox::Interpreter::Settings settings,
                                              std::span<const mcp::Tool> tools,
                                              const servers::Toolbox& toolbox) {
  settings.functions =
      sandbox::functions_for(tools, toolbox.tools().size() - toolbox.others().tools().size());
  return settings;
}

}  // namespace

mcp::CallOptions options_for_code() { return {.meta = {{mcp::kTagDecimalsKey, "1"}}}; }

PythonTool::PythonTool(sandbox::Interpreter::Settings settings, servers::Toolbox& toolbox,
                       const std::vector<OwnTool*>& own, const Cancellation& cancellation)
    : toolbox_(toolbox),
      tools_(callable(toolbox, own)),
      interpreter_(with_functions(std::move(settings), tools_, toolbox), cancellation) {
  tools_.push_back(servers::kBatch);  // For one_change().
}

std::string PythonTool::rules(bool fenced) const {
  std::vector<sandbox::Function> functions = interpreter_.settings().functions;
  const std::vector<mcp::Tool> offered = tools_to_offer(tools_);
  std::erase_if(functions, [&](const sandbox::Function& each) {
    return std::ranges::count(offered, each.tool, &mcp::Tool::name) == 0;
  });
  return python_rules(functions, interpreter_.settings().imports, fenced);
}

const mcp::Tool& PythonTool::tool() const {
  static const mcp::Tool python = {
      .name = kPythonTool,
      .description =
          "Run Python, in which the other tools are functions, and get what it prints. For work "
          "that takes a loop, or sums that SQL cannot do.",
      .input_schema =
          R"({"type":"object","properties":{"code":{"type":"string"}},"required":["code"]})",
      .read_only = true};  // Each call that it makes is judged by itself.
  return python;
}

servers::Outcome PythonTool::call(std::string_view arguments, Errand& errand) {
  const std::string code = text_member(parse_json(arguments), "code");
  if (trim(code).empty()) fail(ErrorKind::invalid, "There is no \"code\" to run.");
  Calls calls(toolbox_, tools_, errand, interpreter_.settings().timeout);
  auto [text, problem, answer] =
      interpreter_.run(code, std::bind_front(&Calls::make, &calls), errand.cancellation);
  // An answer that was written before a refusal cannot be right.
  if (answer && !calls.refusal()) errand.answer = trim(*answer);

  text.erase(text.find_last_not_of('\n') + 1);
  const auto add_line = [&all = text](const std::string& line) {
    if (!line.empty()) all += (all.empty() ? "" : "\n") + line;
  };
  add_line(problem);
  if (calls.refusal() && !problem.ends_with(calls.refusal()->text)) add_line(calls.refusal()->text);
  std::string output = text;
  std::ranges::for_each(calls.notes(), add_line);
  if (trim(text).empty()) text = errand.answer.empty() ? "(Nothing was printed.)" : "(Answered.)";
  return {.result = {std::move(text),
                     problem.empty() ? std::nullopt : std::optional(ErrorKind::failed)},
          .code_output = std::move(output)};
}

}  // namespace rowtalk::agent

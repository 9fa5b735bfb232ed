#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/deadline.hpp"
#include "base/json_fwd.hpp"
#include "mcp/tool.hpp"

namespace rowtalk::mcp {

/// Sends the client a notification about its call. `params` is JSON text. Any thread may call it,
/// and it may wait for a client that is slow to read.
using Notify = std::function<void(std::string_view method, std::string_view params)>;

/// One `tools/call`, as its handler sees it. The references last until the handler returns.
struct Call {
  const std::string& tool;
  const Json& arguments;  ///< Always an object.
  const Cancellation& cancellation;
  const std::string& host;  ///< The name that the client gives itself; may be empty.
  bool can_ask;             ///< Whether the handler may return a Question.
  const Json& meta;         ///< The request's `_meta`; null if it has none.
  const Notify& notify;
};

enum class Answer {
  yes,
  no,
  none,  ///< The call was cancelled, the client went away, or the question expired.
};

struct Question;
using Outcome = std::variant<ToolResult, Question>;

/// A yes-or-no question for the person. The handler returns it instead of waiting, so that it holds
/// nothing meanwhile and need not know which era of the protocol carries the question.
struct Question {
  std::string message;
  /// Carries the call on. Called exactly once, even if no answer ever comes.
  std::function<Outcome(Answer, const Cancellation&)> resume;
};

/// The tools of a server. Thread-safe.
class ToolSet {
 public:
  virtual ~ToolSet() = default;

  /// The same list for the life of the server.
  virtual std::vector<Tool> list() const = 0;

  /// An Error thrown here, or by a Question's `resume`, becomes an `isError` result. Throw
  /// jsonrpc::RpcError for a tool that does not exist.
  virtual Outcome call(const Call& call) = 0;
};

class Library;
class OpenQuestions;
class ProgressClock;

/// The state that all of a server's connections share. See Session for one connection.
class Server {
 public:
  struct Options {
    Implementation implementation;
    std::string instructions;
    Seconds question_lifetime = std::chrono::minutes(10);
  };

  /// Without a `library`, the server has no resources or prompts.
  Server(Options options, ToolSet& tools, Library* library = nullptr);
  ~Server();

  const Options& options() const { return options_; }
  ToolSet& tools() { return tools_; }
  Library* library() { return library_; }
  ProgressClock& progress_clock() { return *progress_clock_; }
  OpenQuestions& open_questions() { return *open_questions_; }

 private:
  Options options_;
  ToolSet& tools_;
  Library* library_;
  std::unique_ptr<ProgressClock> progress_clock_;
  std::unique_ptr<OpenQuestions> open_questions_;
};

}  // namespace rowtalk::mcp

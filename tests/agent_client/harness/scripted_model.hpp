#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "base/deadline.hpp"
#include "base/files.hpp"
#include "base/json.hpp"

namespace rowtalk::test {

struct ModelRequest {
  std::string head;  ///< The request line and the headers.
  std::string body;

  Json messages() const { return member(parse_json(body), "messages"); }

  /// The content of the last message: a request, or a tool's result.
  std::string last() const { return text_member(messages().back(), "content"); }
};

struct ModelResponse {
  int status = 200;  ///< 0 hangs up without a word.
  std::string body;
  std::string headers;         ///< Each ends in "\r\n".
  bool stalls = false;         ///< After the body, stays silent until the client hangs up.
  bool answers_probe = false;  ///< It may be the response to the request that identifies a server.
  /// If set, makes the response that is really sent.
  std::function<ModelResponse(const ModelRequest&)> make;
};

struct Call {
  std::string tool;
  std::string arguments;
};

/// One event of a stream, with this `delta` and, unless it is empty, finish reason.
std::string chunk(const Json& delta, const std::string& finish_reason = "");

// Whole replies, streamed in small pieces. Each reports 100 prompt and 10 completion tokens.
ModelResponse says(const std::string& text);
ModelResponse calls(const std::vector<Call>& calls,
                    const std::string& finish_reason = "tool_calls");
ModelResponse calls(const std::string& tool, const std::string& arguments);

/// Status 400, with this message in OpenAI's form of an error.
ModelResponse refuses(const std::string& message);

/// A Chat Completions server on loopback that plays a script. Like the strictest real ones, it
/// answers status 400 to a history with a call that lacks its result, arguments that are not an
/// object, an empty message, or a request straight after a result. So it does past the script's
/// end. A GET takes its turn in the script too, but the probe gets an unrecorded 404 by default.
class ScriptedModel {
 public:
  /// Port 0 is any free one.
  explicit ScriptedModel(const std::vector<ModelResponse>& script, int port = 0);
  ~ScriptedModel();

  /// Such as "http://127.0.0.1:40123".
  const std::string& origin() const { return origin_; }

  std::vector<ModelRequest> requests() const;

 private:
  void serve();
  void answer(int connection);
  ModelResponse response_to(const ModelRequest& request);

  std::deque<ModelResponse> script_;
  Descriptor listener_;
  std::string origin_;
  Cancellation stopping_;
  mutable std::mutex mutex_;
  std::vector<ModelRequest> requests_;
  std::thread thread_;
};

}  // namespace rowtalk::test

#include "harness/scripted_model.hpp"

#include <set>

#include <arpa/inet.h>
#include <sys/socket.h>

#include "base/error.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "harness/waiting.hpp"

namespace rowtalk::test {
namespace {

std::vector<std::string> pieces_of(std::string_view text) {
  std::vector<std::string> pieces;
  while (!text.empty()) text.remove_prefix(pieces.emplace_back(utf8_prefix(text, 7)).size());
  return pieces;
}

ModelResponse ending(const std::string& events, const std::string& finish_reason) {
  return {.body = events + chunk(Json::object(), finish_reason) +
                  R"(data: {"choices":[],"usage":{"prompt_tokens":100,"completion_tokens":10}})"
                  "\n\ndata: [DONE]\n\n"};
}

std::string call_chunk(const Json& part) { return chunk({{"tool_calls", Json::array({part})}}); }

void check_history(const Json& messages) {
  const auto require = [](bool holds, const char* rule) {
    if (!holds) throw Error(ErrorKind::invalid, rule);
  };
  std::set<std::string> open_calls;
  std::string previous;
  for (const Json& message : messages) {
    const std::string& role = text_member(message, "role");
    require(!text_member(message, "content").empty() || message.contains("tool_calls"), "empty");
    if (role == "tool") {
      require(open_calls.erase(text_member(message, "tool_call_id")) == 1, "a result of no call");
    } else {
      require(open_calls.empty(), "a call has no result");
      require(role != "user" || previous == "system" || previous == "assistant", "out of turn");
    }
    for (const Json& call : member(message, "tool_calls")) {
      require(open_calls.insert(text_member(call, "id")).second, "an id is used twice");
      const Json arguments = parse_json(text_member(member(call, "function"), "arguments"));
      require(arguments.is_object(), "arguments are not an object");
    }
    previous = role;
  }
  require(open_calls.empty(), "a call has no result");
}

}  // namespace

std::string chunk(const Json& delta, const std::string& finish_reason) {
  Json choice = {{"delta", delta}};
  if (!finish_reason.empty()) choice["finish_reason"] = finish_reason;
  return "data: " + dump({{"choices", Json::array({choice})}}) + "\n\n";
}

ModelResponse says(const std::string& text) {
  std::string events;
  for (const std::string& piece : pieces_of(text)) events += chunk({{"content", piece}});
  return ending(events, "stop");
}

ModelResponse calls(const std::vector<Call>& calls, const std::string& finish_reason) {
  std::string events;
  for (size_t index = 0; index < calls.size(); ++index) {
    events += call_chunk(
        {{"index", index}, {"id", random_token(9)}, {"function", {{"name", calls[index].tool}}}});
    for (const std::string& piece : pieces_of(calls[index].arguments)) {
      events += call_chunk({{"index", index}, {"function", {{"arguments", piece}}}});
    }
  }
  return ending(events, finish_reason);
}

ModelResponse calls(const std::string& tool, const std::string& arguments) {
  return calls({Call{tool, arguments}});
}

ModelResponse refuses(const std::string& message) {
  return {.status = 400, .body = dump({{"error", {{"message", message}}}})};
}

ScriptedModel::ScriptedModel(const std::vector<ModelResponse>& script, int port)
    : script_(script.begin(), script.end()),
      listener_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{.sin_family = AF_INET,
                      .sin_port = htons(static_cast<uint16_t>(port)),
                      .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (::bind(listener_.get(), generic, size) != 0 || ::listen(listener_.get(), 8) != 0 ||
      ::getsockname(listener_.get(), generic, &size) != 0) {
    fail(ErrorKind::failed, "Cannot listen on loopback: {}.", last_system_error());
  }
  origin_ = fmt::format("http://127.0.0.1:{}", ntohs(address.sin_port));
  thread_ = std::thread(&ScriptedModel::serve, this);
}

ScriptedModel::~ScriptedModel() {
  stopping_.request();
  thread_.join();
}

std::vector<ModelRequest> ScriptedModel::requests() const {
  const std::scoped_lock lock(mutex_);
  return requests_;
}

void ScriptedModel::serve() {
  while (wait_to_read(listener_.get(), Deadline::never(&stopping_))) {
    answer(Descriptor(::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)).get());
  }
}

void ScriptedModel::answer(int connection) {
  constexpr std::string_view kLength = "Content-Length: ";
  const Deadline until_stopped = Deadline::never(&stopping_);
  std::string bytes;
  while (bytes.find("\r\n\r\n") == std::string::npos) {
    if (!read_more(connection, bytes, until_stopped)) return;
  }
  ModelRequest request{.head = bytes.substr(0, bytes.find("\r\n\r\n") + 4)};
  request.body = bytes.substr(request.head.size());
  const size_t at = request.head.find(kLength);
  const size_t length = at == std::string::npos ? 0 : std::stoul(bytes.substr(at + kLength.size()));
  while (request.body.size() < length) {
    if (!read_more(connection, request.body, until_stopped)) return;
  }

  const bool ignores_probe = request.head.find("/api/ps HTTP/") != std::string::npos &&
                             (script_.empty() || !script_.front().answers_probe);
  const ModelResponse response =
      ignores_probe ? ModelResponse{.status = 404} : response_to(request);
  if (!ignores_probe) {
    const std::scoped_lock lock(mutex_);
    requests_.push_back(std::move(request));
  }
  if (response.status == 0) return;
  const std::string text = fmt::format("HTTP/1.1 {} -\r\nConnection: close\r\n{}\r\n{}",
                                       response.status, response.headers, response.body);
  ::send(connection, text.data(), text.size(), MSG_NOSIGNAL);
  if (response.stalls) read_more(connection, bytes, until_stopped);
}

ModelResponse ScriptedModel::response_to(const ModelRequest& request) {
  try {
    if (!request.body.empty() && !request.head.starts_with("POST /api/"))
      check_history(request.messages());
    if (script_.empty()) fail(ErrorKind::invalid, "the script has ended");
    const ModelResponse next = std::move(script_.front());
    script_.pop_front();
    return next.make ? next.make(request) : next;
  } catch (const std::exception& error) {
    return {.status = 400, .body = dump({{"error", error.what()}})};
  }
}

}  // namespace rowtalk::test

#include "mcp/client.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"
#include "mcp/extensions.hpp"
#include "mcp/jsonrpc.hpp"
#include "wire.hpp"

namespace rowtalk::mcp {
namespace {

using jsonrpc::Message;
using jsonrpc::RpcError;

/// Some legacy servers never answer a method that they do not know.
constexpr Seconds kProbeTimeout{5};
constexpr Seconds kCourtesyTimeout{1};
constexpr int kMaxPages = 1000;
constexpr size_t kMaxToolListBytes = 16 << 20;
constexpr int kMaxQuestionsInOneCall = 100;
constexpr int kMaxPolledMessages = 1000;
constexpr Seconds kPollTimeout{1};

/// A call that changes the tool list may return before the notification arrives.
constexpr Seconds kNotificationGrace{0.05};

bool lists(const Json& versions, std::string_view version) {
  return std::ranges::any_of(versions, [&](const Json& each) { return each == Json(version); });
}

/// The messages of a batch, which a server of 2025-03-26 may send, are left in `batched`.
Message decode_or_skip(std::string_view text, std::deque<std::string>& batched) {
  try {
    Json json = parse_json_noting_loss(text).value;
    if (!json.is_array()) return jsonrpc::decode(std::move(json));
    for (const Json& message : json) {
      if (message.contains("jsonrpc")) batched.push_back(dump(message));
    }
    return {};
  } catch (const Error& error) {
    log::debug(fmt::format("Skipped a line from the server. {}", error.what()));
    return {};
  }
}

/// The params of a piece of a result, which is too large to be worth a tree. Nothing if `text` is
/// not one, as our server spells them.
std::optional<std::string_view> piece_in(std::string_view text) {
  static const std::string start =
      fmt::format(R"({{"jsonrpc":"2.0","method":"{}","params":)", kRowsNotification);
  if (!text.starts_with(start) || !text.ends_with('}')) return std::nullopt;
  return text.substr(start.size(), text.size() - start.size() - 1);
}

RpcError decode_error(const Json& error) {
  const Json& code = member(error, "code");
  return {code.is_number_integer() ? code.get<int>() : jsonrpc::kInternalError,
          text_member(error, "message"), member(error, "data")};
}

bool wants_modern_version(const RpcError& error) {
  return error.code() == jsonrpc::kUnsupportedVersion &&
         lists(member(error.data(), "supported"), wire::kModernVersion);
}

/// An acknowledgment counts, since changes from before the subscription are not announced.
bool signals_tool_change(const Message& message) {
  return message.method == kToolsChangedMethod ||
         message.method == "notifications/subscriptions/acknowledged";
}

[[noreturn]] void fail_for_questions() {
  fail(ErrorKind::failed, "The server asked for input more than {} times in one call.",
       kMaxQuestionsInOneCall);
}

/// Valid JSON has line breaks only between tokens, where a space means the same.
std::string arguments_on_one_line(std::string_view arguments) {
  if (!parse_json_noting_loss(arguments).value.is_object()) {
    fail(ErrorKind::invalid, R"(The arguments must be a JSON object, such as {{"name":"value"}}.)");
  }
  std::string line(without_bom(arguments));
  std::ranges::replace_if(line, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
  return line;
}

}  // namespace

Client::Client(Transport& transport, Options options)
    : transport_(transport), options_(std::move(options)) {}

void Client::connect(const Cancellation& cancellation) {
  try {
    if (discover(kProbeTimeout, cancellation)) return;
  } catch (const RpcError& error) {
    if (wants_modern_version(error) && discover(options_.timeout, cancellation)) return;
    const Json& supported = member(error.data(), "supported");
    if (error.code() == jsonrpc::kUnsupportedVersion &&
        std::ranges::none_of(wire::kLegacyVersions, std::bind_front(lists, supported))) {
      fail(ErrorKind::failed, "The server speaks only the MCP versions {}, which Rowtalk does not.",
           dump(supported));
    }
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::timeout) throw;
  }
  try {
    connect_legacy(cancellation);
  } catch (const RpcError& error) {
    // It has no legacy side, and was only slow to start.
    if (!wants_modern_version(error) || !discover(options_.timeout, cancellation)) throw;
  }
}

bool Client::discover(Seconds timeout, const Cancellation& cancellation) {
  modern_ = true;
  const Json result = request("server/discover", with_meta(Json::object()), timeout, cancellation);
  if (!lists(member(result, "supportedVersions"), wire::kModernVersion)) return false;
  read_server_info(result);
  if (options_.watches_tools && announces_changes_) {
    // Its response comes only when the subscription ends, so it is not awaited.
    const std::string params = with_meta({{"notifications", {{"toolsListChanged", true}}}});
    transport_.send(jsonrpc::encode_request(next_id_++, kSubscribeMethod, params),
                    Deadline(options_.timeout, &cancellation));
  }
  return true;
}

void Client::read_server_info(const Json& result) {
  instructions_ = text_member(result, "instructions");
  announces_changes_ = wire::announces_tool_changes(result);
  tools_changed_ = announces_changes_;  // A restarted server may have other tools.
}

void Client::connect_legacy(const Cancellation& cancellation) {
  modern_ = false;
  const Json params = {{"protocolVersion", wire::kLegacyVersions.front()},
                       {"capabilities", capabilities()},
                       {"clientInfo", wire::encode(options_.implementation)}};
  const Json result = request("initialize", dump(params), options_.timeout, cancellation);
  if (const std::string& version = text_member(result, "protocolVersion");
      !wire::is_legacy_version(version)) {
    fail(ErrorKind::failed, "The server speaks MCP version \"{}\", which Rowtalk does not.",
         version);
  }
  read_server_info(result);
  transport_.send(jsonrpc::encode_notification("notifications/initialized", "{}"),
                  Deadline(options_.timeout, &cancellation));
}

std::vector<Tool> Client::list_tools(const Cancellation& cancellation) {
  tools_changed_ = false;
  std::vector<Tool> tools;
  Json params = Json::object();
  const Deadline whole_list(options_.timeout);
  size_t bytes = 0;
  for (int page = 0; page < kMaxPages && bytes <= kMaxToolListBytes; ++page) {
    whole_list.check();
    const Json result = request("tools/list", with_meta(params), options_.timeout, cancellation);
    for (const Json& json : member(result, "tools")) {
      const Tool& tool = tools.emplace_back(wire::decode_tool(json));
      bytes += sizeof(Tool) + tool.name.size() + tool.title.size() + tool.description.size() +
               tool.input_schema.size();
      if (bytes > kMaxToolListBytes) break;
    }
    params["cursor"] = member(result, "nextCursor");
    if (params["cursor"].is_null() && bytes <= kMaxToolListBytes) return tools;
  }
  fail(ErrorKind::failed, "The server's list of tools is over the limit of {} pages or {} MiB.",
       kMaxPages, kMaxToolListBytes >> 20);
}

bool Client::poll_tool_changes(const Cancellation& cancellation) {
  const Deadline whole_poll(kPollTimeout);
  for (int count = 0; count < kMaxPolledMessages && !whole_poll.passed(); ++count) {
    const Seconds timeout = tools_changed_ ? Seconds(0) : notification_grace_.remaining();
    if (batched_.empty() && !transport_.wait_for_input(timeout)) break;
    const Deadline deadline(kPollTimeout, &cancellation);
    const Message message = decode_or_skip(receive_message(deadline), batched_);
    if (signals_tool_change(message)) tools_changed_ = true;
    if (message.type == Message::Type::request) {
      transport_.send(encode_reply(message, false), Deadline(options_.timeout, &cancellation));
    }
  }
  return tools_changed_;
}

ToolResult Client::call_tool(const std::string& name, std::string_view arguments,
                             const Cancellation& cancellation, const CallOptions& call) {
  const std::string head = R"({"arguments":)" + arguments_on_one_line(arguments) + ',';
  Json params = {{"name", name}};
  questions_ = 0;
  for (int round = 0; round <= kMaxQuestionsInOneCall; ++round) {
    for (const auto& [key, value] : call.meta) params["_meta"][key] = parse_json(value);
    if (call.on_notification || options_.longest_call) params["_meta"]["progressToken"] = next_id_;
    const Json result = request("tools/call", head + with_meta(params).substr(1), options_.timeout,
                                cancellation, &call);
    if (announces_changes_) notification_grace_ = Deadline(kNotificationGrace);
    const std::string& type = text_member(result, "resultType");
    if (type.empty() || type == "complete") return wire::decode_tool_result(result);
    if (type != "input_required") {
      fail(ErrorKind::failed, "The server sent a result of the unknown type \"{}\".", type);
    }
    params = {{"name", name}};
    if (result.contains("requestState")) params["requestState"] = result["requestState"];
    for (const auto& [key, ask] : member(result, "inputRequests").items()) {
      params["inputResponses"][key] = answer(text_member(ask, "method"), member(ask, "params"));
    }
  }
  fail_for_questions();
}

Json Client::request(std::string_view method, const std::string& params, Seconds timeout,
                     const Cancellation& cancellation, const CallOptions* call) {
  const int64_t id = next_id_++;
  const Deadline deadline(timeout, &cancellation);
  deadline.check();
  transport_.send(jsonrpc::encode_request(id, method, params), deadline);
  try {
    return await_reply(id, timeout, cancellation, call);
  } catch (const RpcError&) {
    throw;
  } catch (const Disconnected&) {
    throw;
  } catch (const Undelivered&) {
    throw;
  } catch (const Error&) {
    if (method.starts_with("tools/")) {
      transport_.send(wire::cancellation_of(id), Deadline(kCourtesyTimeout));
    }
    throw;
  }
}

Json Client::await_reply(int64_t id, Seconds timeout, const Cancellation& cancellation,
                         const CallOptions* call) {
  const Seconds longest = options_.longest_call.value_or(Seconds::max());
  Deadline deadline(timeout, &cancellation);
  Deadline whole_call(longest);
  while (true) {
    deadline.check();
    whole_call.check();
    const std::string_view text = receive_message(deadline);
    if (const auto piece = piece_in(text)) {
      if (call == nullptr || !call->on_notification) continue;
      call->on_notification(kRowsNotification, *piece);
      deadline = Deadline(timeout, &cancellation);
      continue;
    }
    Message message = decode_or_skip(text, batched_);
    if (signals_tool_change(message)) tools_changed_ = true;
    if (message.type == Message::Type::result && message.id == id) return std::move(message.body);
    // An error without an id is about a line that the server could not read: ours.
    if (message.type == Message::Type::error && (message.id == id || message.id.is_null())) {
      throw decode_error(message.body);
    }
    if (message.type == Message::Type::notification && call != nullptr) {
      const Json& token = member(message.body, "progressToken");
      if (!token.is_null() && token != id) continue;  // It is of a call that was given up.
      if (call->on_notification) call->on_notification(message.method, dump(message.body));
      if (token == id) deadline = Deadline(timeout, &cancellation);
    }
    if (message.type != Message::Type::request) continue;

    const std::string reply = encode_reply(message, call != nullptr);
    if (message.method == "elicitation/create" && call != nullptr) {
      deadline = Deadline(timeout, &cancellation);
      whole_call = Deadline(longest);
    }
    transport_.send(reply, deadline);
  }
}

std::string_view Client::receive_message(const Deadline& deadline) {
  if (batched_.empty()) return transport_.receive(deadline);
  unbatched_ = std::move(batched_.front());
  batched_.pop_front();
  return unbatched_;
}

std::string Client::encode_reply(const Message& request, bool in_call) {
  // Outside a call the person would not know what a question is about.
  const bool declines = request.method == "elicitation/create" && !in_call;
  try {
    return jsonrpc::encode_result(
        request.id,
        dump(declines ? wire::approval_answer(false) : answer(request.method, request.body)));
  } catch (const RpcError& error) {
    return jsonrpc::encode_error(request.id, error);
  }
}

Json Client::answer(std::string_view method, const Json& params) {
  if (method == "ping") return Json::object();
  if (++questions_ > kMaxQuestionsInOneCall) fail_for_questions();
  if (method != "elicitation/create" || capabilities().empty()) {
    throw RpcError(jsonrpc::kMethodNotFound, fmt::format("Rowtalk cannot answer \"{}\".", method));
  }
  if (options_.elicit) return options_.elicit(params);
  const auto question = wire::approval_message(params);
  return wire::approval_answer(question && options_.approve(*question));
}

std::string Client::with_meta(Json params) const {
  if (modern_) {
    params["_meta"].update({{wire::kVersionKey, wire::kModernVersion},
                            {wire::kCapabilitiesKey, capabilities()},
                            {wire::kClientInfoKey, wire::encode(options_.implementation)}});
  }
  return dump(params);
}

Json Client::capabilities() const {
  Json declared = Json::object();
  if (options_.approve || options_.elicit) declared["elicitation"] = Json::object();
  return declared;
}

}  // namespace rowtalk::mcp

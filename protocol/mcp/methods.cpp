#include "methods.hpp"

#include "base/json_text.hpp"
#include "base/text.hpp"
#include "library_methods.hpp"
#include "open_questions.hpp"
#include "progress.hpp"
#include "wire.hpp"

namespace rowtalk::mcp {
namespace {

using jsonrpc::RpcError;

constexpr const char* kApprovalKey = "approval";

Peer stateless_peer(const Json& meta) {
  const Json& version = member(meta, wire::kVersionKey);
  if (version.is_string() && text_member(meta, wire::kVersionKey) != wire::kModernVersion) {
    throw wire::unsupported_version(text_member(meta, wire::kVersionKey));
  }
  const Json& capabilities = member(meta, wire::kCapabilitiesKey);
  if (!version.is_string() || !capabilities.is_object()) {
    throw RpcError(jsonrpc::kInvalidParams,
                   fmt::format("Send initialize first, or give params._meta the string {} and the "
                               "object {}.",
                               wire::kVersionKey, wire::kCapabilitiesKey));
  }
  return {std::string(wire::kModernVersion),
          text_member(member(meta, wire::kClientInfoKey), "name"),
          wire::can_show_forms(capabilities)};
}

/// A failure inside a tool is a result for the model to read, not a protocol error.
template <typename Step>
Outcome catching_errors(const Step& step) {
  try {
    return step();
  } catch (const RpcError&) {
    throw;
  } catch (const Error& error) {
    return ToolResult{error.what(), error.kind()};
  }
}

/// The handling of one request.
class Exchange {
 public:
  Exchange(const Request& request, Server& server, const Backchannel& client)
      : request_(request), params_(request.message.body), server_(server), client_(client) {}

  std::string reply() {
    const std::string& method = request_.message.method;
    if (!params_.is_null() && !params_.is_object()) {
      throw RpcError(jsonrpc::kInvalidParams, R"("params" must be an object.)");
    }
    if (method == "initialize") return initialize();
    if (method == "ping" && !names_version()) return finish(Json::object());

    modern_ = names_version() || request_.handshake.version.empty() || method == "server/discover";
    peer_ = modern_ ? stateless_peer(meta()) : request_.handshake;
    if (method == "tools/call") return call_tool();
    if (method == "tools/list") return list_tools();
    if (method == "server/discover") return discover();
    if (Library* library = server_.library()) {
      if (auto result = ask_library(*library, {method, params_, modern_, request_.cancellation})) {
        return result->cacheable ? finish_cacheable(std::move(result->value))
                                 : finish(std::move(result->value));
      }
    }
    throw RpcError(jsonrpc::kMethodNotFound,
                   fmt::format("Unknown method \"{}\".", abbreviate(method, 100)));
  }

 private:
  const Json& meta() const { return member(params_, "_meta"); }
  bool names_version() const { return meta().contains(wire::kVersionKey); }

  Json introduction() const {
    Json capabilities = {{"tools", Json::object()}};
    if (server_.library() != nullptr) {
      for (const char* name : {"resources", "prompts", "completions"}) {
        capabilities[name] = Json::object();
      }
    }
    return {{"capabilities", capabilities}, {"instructions", server_.options().instructions}};
  }

  std::string initialize() const {
    Json result = introduction();
    result["protocolVersion"] = request_.handshake.version;
    result["serverInfo"] = wire::encode(server_.options().implementation);
    return finish(std::move(result));
  }

  std::string discover() const {
    Json result = introduction();
    result["supportedVersions"] = wire::supported_versions();
    return finish_cacheable(std::move(result));
  }

  std::string list_tools() const {
    refuse_cursor(params_);
    Json tools = Json::array();
    for (const Tool& tool : server_.tools().list()) tools.push_back(wire::encode(tool));
    return finish_cacheable({{"tools", std::move(tools)}});
  }

  std::string call_tool() const {
    if (!member(params_, "name").is_string() || !arguments().is_object()) {
      throw RpcError(jsonrpc::kInvalidParams,
                     R"(tools/call needs a string "name", and "arguments" must be an object.)");
    }
    // Nothing more may be sent about a call that is cancelled.
    const Notify notify = [this](std::string_view method, std::string_view params) {
      if (!request_.cancellation.requested()) client_.notify(method, params);
    };
    std::optional<ProgressClock::Watch> watch;
    if (const Json& token = member(meta(), "progressToken");
        token.is_string() || token.is_number_integer()) {
      watch.emplace(server_.progress_clock(), token, notify);
    }
    Outcome outcome = catching_errors([&] { return begin_call(notify); });
    while (auto* question = std::get_if<Question>(&outcome)) {
      if (modern_) return finish_with_question(std::move(*question));
      const Answer answer = client_.ask(question->message, request_.cancellation);
      outcome = catching_errors([&] { return question->resume(answer, request_.cancellation); });
    }
    return finish_call(std::get<ToolResult>(outcome));
  }

  Outcome begin_call(const Notify& notify) const {
    if (!request_.loss.empty()) throw Error(ErrorKind::invalid, request_.loss);
    if (modern_ && !member(params_, "requestState").is_null()) return continue_call();
    return server_.tools().call({text_member(params_, "name"), arguments(), request_.cancellation,
                                 peer_.name, peer_.can_ask, meta(), notify});
  }

  Outcome continue_call() const {
    auto question = server_.open_questions().take(text_member(params_, "requestState"), binding());
    if (!question) {
      fail(ErrorKind::declined,
           "Nothing was done: this approval has expired, has been used, or was given for another "
           "call. Make the call again to ask afresh.");
    }
    const Json& answer = member(member(params_, "inputResponses"), kApprovalKey);
    if (answer.is_null() && peer_.can_ask) return std::move(*question);
    return question->resume(answer.is_null()            ? Answer::none
                            : wire::is_approval(answer) ? Answer::yes
                                                        : Answer::no,
                            request_.cancellation);
  }

  const Json& arguments() const {
    static const Json kNone = Json::object();
    const Json& given = member(params_, "arguments");
    return given.is_null() ? kNone : given;
  }

  /// Identifies the call, whatever order a client repeats its keys in.
  std::string binding() const {
    return nlohmann::json::array({text_member(params_, "name"), nlohmann::json(arguments())})
        .dump();
  }

  std::string finish_with_question(Question question) const {
    const Json ask = {{"method", "elicitation/create"},
                      {"params", wire::approval_request(question.message)}};
    return finish({{"inputRequests", {{kApprovalKey, ask}}},
                   {"requestState", server_.open_questions().add(binding(), std::move(question))}},
                  "input_required");
  }

  /// Written as text around the tool's own, which may be megabytes long.
  std::string finish_call(const ToolResult& result) const {
    std::string reply = jsonrpc::begin_result(request_.message.id);
    reply.reserve(result.text.size() + (result.text.size() / 2) + 256);
    reply += R"({"content":[{"type":"text","text":)";
    append_json_string(reply, result.text);
    reply += "}]";
    if (result.error) {
      Json rest = {{"isError", true}, {"_meta", {{wire::kErrorKindKey, name_of(*result.error)}}}};
      add_modern_fields(rest, "complete");
      reply += ',' + dump(rest).substr(1);
    } else {
      reply += modern_ ? modern_ending() : "}";
    }
    reply += '}';
    return reply;
  }

  /// What `add_modern_fields` adds, and the closing brace. By a tree it is a tenth of a small read.
  std::string modern_ending() const {
    std::string text = R"(,"resultType":"complete","_meta":{")";
    text.append(wire::kServerInfoKey) += R"(":{"name":)";
    append_json_string(text, server_.options().implementation.name);
    text += R"(,"version":)";
    append_json_string(text, server_.options().implementation.version);
    return text + "}}}";
  }

  std::string finish_cacheable(Json result) const {
    if (modern_) result.update({{"ttlMs", 0}, {"cacheScope", "private"}});
    return finish(std::move(result));
  }

  std::string finish(Json result, const char* type = "complete") const {
    add_modern_fields(result, type);
    return jsonrpc::encode_result(request_.message.id, dump(result));
  }

  /// Legacy results must not have these: the official v1 client rejects them.
  void add_modern_fields(Json& result, const char* type) const {
    if (!modern_) return;
    result["resultType"] = type;
    result["_meta"][wire::kServerInfoKey] = wire::encode(server_.options().implementation);
  }

  const Request& request_;
  const Json& params_;
  Server& server_;
  const Backchannel& client_;
  bool modern_ = false;
  Peer peer_;
};

}  // namespace

Peer negotiate(const Json& params) {
  const std::string& wanted = text_member(params, "protocolVersion");
  const std::string_view version =
      wire::is_legacy_version(wanted) ? wanted : wire::kLegacyVersions.front();
  return {std::string(version), text_member(member(params, "clientInfo"), "name"),
          version >= wire::kFirstVersionWithElicitation &&
              wire::can_show_forms(member(params, "capabilities"))};
}

std::string reply_to(const Request& request, Server& server, const Backchannel& client) {
  try {
    return Exchange(request, server, client).reply();
  } catch (const RpcError& error) {
    return jsonrpc::encode_error(request.message.id, error);
  } catch (const Error& error) {
    const bool is_clients = error.kind() == ErrorKind::invalid || error.kind() == ErrorKind::denied;
    return jsonrpc::encode_error(
        request.message.id,
        {is_clients ? jsonrpc::kInvalidParams : jsonrpc::kInternalError, error.what()});
  } catch (const std::exception& error) {
    return jsonrpc::encode_error(request.message.id, {jsonrpc::kInternalError, error.what()});
  }
}

}  // namespace rowtalk::mcp

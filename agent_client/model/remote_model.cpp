#include "model/remote_model.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "base/log.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "encoder.hpp"
#include "failure.hpp"
#include "model/retry.hpp"
#include "net/pause.hpp"
#include "reply_reader.hpp"
#include "text_sieve.hpp"

namespace rowtalk::model {
namespace {

/// A longer wait would look like a hang, so it is explained.
constexpr Seconds kLongestSilentWait{2};

constexpr Seconds kPollInterval{0.05};

/// A call that the server would not pass on, as one with a defect, so that the model is told.
Reply rejected_call(const Request& request, const Complaint& complaint, const Endpoint& endpoint) {
  const auto named = std::ranges::find_if(request.tools, [&](const mcp::Tool& tool) {
    return complaint.names(ascii_lower(tool.name));
  });
  return {.calls = {{.id = random_token(kCallIdLength),
                     .name = named == request.tools.end() ? "unnamed" : named->name,
                     .defect = "The call was not run: it must name one of the tools, and its "
                               "arguments must fit that tool's schema." +
                               quotation(complaint, endpoint)}}};
}

}  // namespace

RemoteModel::RemoteModel(Endpoint endpoint, Notice notice, Seconds idle_timeout)
    : endpoint_(std::move(endpoint)),
      notice_(std::move(notice)),
      http_(idle_timeout),
      dialect_{.api = endpoint_.settings().api.value_or(Api::chat),
               .may_switch_api = !endpoint_.settings().api} {}

Reply RemoteModel::complete(const Request& request, const TextSink& on_text,
                            const Cancellation& cancellation) {
  // A server with several slots would otherwise evaluate the same prefix twice.
  while (prefill_.valid() && prefill_.wait_for(kPollInterval) != std::future_status::ready) {
    Deadline::never(&cancellation).check();
  }
  Trial trial{dialect_};
  suit_llama(request, trial);
  std::optional<Reply> reply;
  while (!reply) reply = attempt(request, trial, on_text, cancellation);
  reply->state.source = endpoint_.identity();
  check_for_trimming(request, reply->usage);
  return std::move(*reply);
}

void RemoteModel::prefill(const Request& request) {
  prefill_cancellation_.request();
  prefill_ = {};
  prefill_cancellation_.reset();
  Json body = parse_json(encode_request(request, endpoint_, dialect_));
  body[Json::json_pointer(dialect_.api == Api::ollama ? "/options/num_predict" : "/max_tokens")] =
      1;
  prefill_ =
      std::async(std::launch::async, [this, url = endpoint_.url(dialect_.api), text = dump(body)] {
        net::HttpClient(kIdleTimeout)
            .get({.url = url, .headers = endpoint_.headers(), .body = text}, prefill_cancellation_);
      });
}

void RemoteModel::set_server_info(const ServerInfo& info) {
  server_ = info;
  is_server_identified_ = info.kind != ServerInfo::Kind::unknown;
  if (info.kind != ServerInfo::Kind::ollama || endpoint_.settings().api) return;
  dialect_.api = Api::ollama;
  dialect_.ollama_window = info.window.value_or(kLocalWindow);
}

std::optional<Reply> RemoteModel::attempt(const Request& request, Trial& trial,
                                          const TextSink& on_text,
                                          const Cancellation& cancellation) {
  const Api api = trial.dialect.api;
  const net::HttpRequest post{.url = endpoint_.url(api),
                              .headers = endpoint_.headers(),
                              .body = encode_request(request, endpoint_, trial.dialect)};
  TextSieve sieve(request.tools, on_text, starts_in_thought_);
  ReplyReader reader(endpoint_, api, std::bind_front(&TextSieve::feed, &sieve));
  const auto sink = [&](const net::HttpResponse& head, std::string_view bytes) {
    if (!is_server_identified_ && identify_server(head, bytes, trial, cancellation)) {
      if (suit_llama(request, trial) || trial.dialect.api != api) return false;
    }
    if (!trial.notices.empty()) dialect_ = trial.dialect;
    for (const std::string& notice : std::exchange(trial.notices, {})) notice_(notice);
    return reader.feed(bytes);
  };
  const net::HttpResponse response = post_with_retries(post, sink, cancellation);
  if (trial.dialect.api != api) return std::nullopt;

  const auto complaint = response.succeeded() ? reader.end(response) : Complaint(response.body);
  if (!complaint) {
    Reply reply = reader.finish(response);
    sieve.finish(reply);
    return reply;
  }
  if (learn(request, response.status, *complaint, trial)) return std::nullopt;
  if (complaint->rejects_call() && !request.tools.empty()) {
    return rejected_call(request, *complaint, endpoint_);
  }
  if (const auto tokens = complaint->window()) server_.window = tokens;
  fail_with(response, *complaint, endpoint_);
}

/// Takes the first lesson that changes the request. False if none does.
bool RemoteModel::learn(const Request& request, long status, const Complaint& complaint,
                        Trial& trial) const {
  const std::string refused = encode_request(request, endpoint_, trial.dialect);
  for (Lesson& lesson : lessons_from(status, complaint, trial.dialect)) {
    if (encode_request(request, endpoint_, lesson.dialect) == refused) continue;
    log::debug(lesson.notice + quotation(complaint, endpoint_));
    if (trial.dialect.api == Api::responses && lesson.dialect.api == Api::chat) {
      trial.notices.clear();  // They tell of a switch that came to nothing.
    }
    trial.dialect = std::move(lesson.dialect);
    trial.notices.push_back(std::move(lesson.notice));
    return true;
  }
  return false;
}

/// Returns true if the start of a response shows llama-server or Ollama, which is then queried.
bool RemoteModel::identify_server(const net::HttpResponse& head, std::string_view body_start,
                                  Trial& trial, const Cancellation& cancellation) {
  if (head.header("server") == "llama.cpp") {
    set_server_info(fetch_llama_properties(endpoint_, cancellation));
  } else if (body_start.find(R"("system_fingerprint":"fp_ollama")") != body_start.npos) {
    set_server_info(detect_server(endpoint_, cancellation));
    is_server_identified_ = true;  // Also if a gateway hides its native API.
    if (dialect_.api == Api::ollama) trial = {dialect_};
  }
  return is_server_identified_;
}

/// Keeps tools from a llama-server that would mishandle them. True if that changed the trial.
bool RemoteModel::suit_llama(const Request& request, Trial& trial) const {
  if (server_.kind != ServerInfo::Kind::llama_cpp || request.tools.empty()) return false;
  if (!server_.supports_tools)
    throw ToolsUnsupported("The model's chat template has no place for tools.");
  if (trial.dialect.api == Api::chat) return false;
  trial.dialect.api = Api::chat;
  trial.dialect.may_switch_api = false;
  // Seen in build 9222.
  trial.notices = {
      "The Responses API of llama-server reports a call that was cut off as complete, so Chat "
      "Completions is used."};
  return true;
}

void RemoteModel::check_for_trimming(const Request& request, const Usage& usage) {
  // Text has three to five bytes to a token. A count too small for any window leaves out a cache.
  constexpr int64_t kMostBytesPerToken = 6;
  constexpr int64_t kFewestTokens = 500;
  const int64_t tokens = usage.prompt_tokens;
  if (server_.window || tokens < kFewestTokens ||
      tokens >= static_cast<int64_t>(request.bytes()) / kMostBytesPerToken ||
      std::exchange(warned_of_trimming_, true)) {
    return;
  }
  notice_(fmt::format(
      "The model read only {} tokens of a prompt of {} bytes, so its server may be cutting it. For "
      "Ollama, set OLLAMA_CONTEXT_LENGTH to 16384 or more where it runs.",
      tokens, request.bytes()));
}

net::HttpResponse RemoteModel::post_with_retries(const net::HttpRequest& request,
                                                 const net::HttpClient::BodySink& sink,
                                                 const Cancellation& cancellation) {
  for (int retries = 0;; ++retries) {
    net::HttpResponse response = http_.post(request, sink, cancellation);
    const std::string outcome =
        response.status == 0 ? response.failure : fmt::format("HTTP {}", response.status);
    const std::string id = response.header("x-request-id");
    log::debug(fmt::format("Sent {} bytes to {}: {}{}", request.body.size(), endpoint_.shown_url(),
                           outcome, id.empty() ? "" : ", request " + id));
    if (response.succeeded()) return response;

    const auto delay = retry_delay(response, retries);
    if (!delay) return response;
    const auto say = *delay > kLongestSilentWait ? log::warn : log::debug;
    say(fmt::format("The model's server is not ready ({}). Trying again in {:.1f} s.", outcome,
                    delay->count()));
    net::pause(*delay, Deadline::never(&cancellation));
  }
}

}  // namespace rowtalk::model

#include "failure.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "model/model.hpp"

namespace rowtalk::model {
namespace {

constexpr size_t kMaxQuotedBytes = 400;

/// The causes that have no status of their own. Empty if `complaint` shows none of them.
std::string cause_in(const Complaint& complaint) {
  if (complaint.is_overflow()) {
    return "The request does not fit the model's context window. Ask for less, or give the model "
           "a larger window.";
  }
  if (complaint.mentions({"content_filter"})) {
    return "The provider's content filter blocked the request. Put it in other words.";
  }
  if (complaint.refuses_tools()) {
    return "The model or its server is not set up to call tools. Turn that on, or choose another "
           "model with --model.";
  }
  if (complaint.wants_responses_api()) {
    return "The model needs the Responses API. Use an address that has it, without --model-api "
           "chat.";
  }
  return "";
}

std::string cause_of(const net::HttpResponse& response, const Complaint& complaint,
                     const Endpoint& endpoint) {
  const EndpointSettings& settings = endpoint.settings();
  const std::string& url = endpoint.shown_url();
  const long status = response.status;
  if (response.untrusted) {
    return fmt::format(
        "Cannot trust {}: {}. If a private authority signed its certificate, set SSL_CERT_FILE in "
        "the environment to that authority's PEM file.",
        url, response.failure);
  }
  if (status == 407) return "The proxy wants a user and password. Give them in its URL.";
  if (status == 0) {
    return fmt::format(
        "Cannot reach the model at {}: {}. Check the address ({}), and that the "
        "server is running.",
        url, response.failure, settings.address_origin);
  }
  // Gemini answers a bad key with status 400.
  if (status == 401 || (status == 400 && complaint.mentions({"api key", "api_key"}))) {
    return fmt::format("{} {}. {}", url,
                       settings.key.empty() ? "needs an API key" : "refused the API key",
                       settings.key_advice);
  }
  if (status == 403) {
    return fmt::format("{} does not allow this request (HTTP 403). {}", url, settings.key_advice);
  }
  if (status == 402 || complaint.is_out_of_credit()) {
    return fmt::format("The account at {} is out of credit. Add some, or use another model.", url);
  }
  if (status == 429 || (status == 413 && complaint.is_rate_limit())) {
    return fmt::format("{} is limiting requests. Wait, then try again.", url);
  }
  if (std::string cause = cause_in(complaint); !cause.empty()) return cause;
  // LM Studio answers an unknown path with status 200.
  if (response.succeeded() && !complaint.mentions({"unexpected endpoint"})) {
    return "The model failed in the middle of its reply. Try again.";
  }
  if (complaint.mentions({"model_not_found", "deploymentnotfound", "invalid model"}) ||
      (status == 404 && complaint.mentions({"model"}))) {
    return fmt::format(
        "{} has no model \"{}\". Give one that it has with --model; on Azure, that "
        "is the name of a deployment.",
        url, settings.model);
  }
  if (const auto next = net::Url::parse(response.header("location")); next && status < 400) {
    return fmt::format(
        "{} redirects to {}, and that is not followed. If it is the API, give it as the address "
        "({}).",
        url, endpoint.without_secrets(next->shown_origin + next->path), settings.address_origin);
  }
  if (status < 400 || status == 404 || status == 405) {
    return fmt::format(
        "There is no chat API at {} (HTTP {}). Check the address ({}); most end "
        "in /v1.",
        url, status, settings.address_origin);
  }
  if (status >= 500) return fmt::format("{} failed (HTTP {}). Try again later.", url, status);
  return fmt::format("{} rejected the request (HTTP {}).", url, status);
}

}  // namespace

std::string quotation(const Complaint& complaint, const Endpoint& endpoint) {
  const std::string message =
      abbreviate(trim(endpoint.without_secrets(complaint.message())), kMaxQuotedBytes);
  return message.empty() ? "" : fmt::format(" The server said: \"{}\"", printable(message));
}

bool exceeds_size_limit(const net::HttpResponse& response, const Complaint& complaint) {
  return complaint.is_request_too_large() || (response.status == 413 && !complaint.is_rate_limit());
}

void fail_with(const net::HttpResponse& response, const Complaint& complaint,
               const Endpoint& endpoint) {
  if (exceeds_size_limit(response, complaint)) {
    throw Overflow(
        fmt::format("The request exceeds the size limit of {}. Ask for less, or raise the limit.{}",
                    endpoint.shown_url(), quotation(complaint, endpoint)));
  }
  const std::string cause = cause_of(response, complaint, endpoint);
  const std::string message = cause + quotation(complaint, endpoint);
  // The body's words do not count where the status has shown another cause, such as a rate limit.
  if (cause == cause_in(complaint)) {
    if (complaint.is_overflow()) throw Overflow(message);
    if (complaint.refuses_tools()) throw ToolsUnsupported(message);
  }
  throw Error(ErrorKind::failed, message);
}

}  // namespace rowtalk::model

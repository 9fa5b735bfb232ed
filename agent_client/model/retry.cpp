#include "model/retry.hpp"

#include <cmath>
#include <cstdlib>
#include <random>

#include "base/json.hpp"
#include "complaint.hpp"
#include "failure.hpp"

namespace rowtalk::model {
namespace {

constexpr int kMaxRetries = 2;
constexpr Seconds kFirstBackoff{0.5};
constexpr Seconds kLongestHint{120};

bool may_pass(const net::HttpResponse& response) {
  const Complaint complaint(response.body);
  if (exceeds_size_limit(response, complaint)) return false;
  const std::string verdict = response.header("x-should-retry");
  if (verdict == "true" || verdict == "false") return verdict == "true";
  const long status = response.status;
  // Some servers give these status 500, but they would come again.
  if (status != 429 &&
      (complaint.is_overflow() || complaint.refuses_tools() || complaint.rejects_call()))
    return false;
  return (status == 0 && !response.untrusted) || status == 408 || status == 409 || status >= 500 ||
         (status == 429 && !complaint.is_out_of_credit());
}

std::optional<double> number_in(const std::string& text) {
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  return text.empty() || *end != '\0' || !std::isfinite(number) ? std::nullopt
                                                                : std::optional(number);
}

/// Returns the `retryDelay`, such as "12.5s", of the `google.rpc.RetryInfo` in a Gemini error body.
std::optional<Seconds> parse_retry_info(const std::string& body) {
  const Json json = parse_json_if_valid(body).value_or(nullptr);
  const Json& error = member(json.is_array() && !json.empty() ? json.front() : json, "error");
  for (const Json& detail : member(error, "details")) {
    const std::string& delay = text_member(detail, "retryDelay");
    if (!delay.ends_with('s')) continue;
    if (const auto seconds = number_in(delay.substr(0, delay.size() - 1))) return Seconds(*seconds);
  }
  return std::nullopt;
}

std::optional<Seconds> hinted_delay(const net::HttpResponse& response) {
  if (const auto hint = number_in(response.header("retry-after-ms"))) return Seconds(*hint / 1000);
  const std::string hint = response.header("retry-after");
  if (const auto seconds = number_in(hint)) return Seconds(*seconds);
  const auto until_date = net::time_until(hint);
  return until_date ? until_date : parse_retry_info(response.body);
}

}  // namespace

std::optional<Seconds> retry_delay(const net::HttpResponse& response, int retries) {
  if (retries >= kMaxRetries || !may_pass(response)) return std::nullopt;
  const auto hint = hinted_delay(response);
  if (hint > kLongestHint) return std::nullopt;  // To ask sooner would only be refused again.
  if (hint && hint->count() >= 0) return hint;
  std::random_device entropy;
  return kFirstBackoff * std::exp2(retries) * std::uniform_real_distribution(0.75, 1.0)(entropy);
}

}  // namespace rowtalk::model

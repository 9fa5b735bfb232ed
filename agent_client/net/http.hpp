#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/deadline.hpp"

namespace rowtalk::net {

/// Whether `text` is what RFC 9110 calls a token.
bool is_header_name(std::string_view text);

/// Whether `line` is one "Name: value" and nothing more: a line break would begin another header.
bool is_header(std::string_view line);

/// The time from now to an HTTP date. Nothing if `text` is not one.
std::optional<Seconds> time_until(const std::string& text);

struct HttpRequest {
  std::string url;
  std::vector<std::string> headers;  ///< Each is "Name: value", and must pass `is_header`.
  std::string body;                  ///< JSON.
  std::string method;  ///< Such as "DELETE". By default POST with a body, and GET without.
  /// Only for a request whose key is in `Authorization`, which libcurl gives to no other host.
  bool follows_redirects = false;
};

struct HttpResponse {
  long status = 0;                             ///< 0 if no response began.
  std::map<std::string, std::string> headers;  ///< Names are in lower case.
  std::string body;
  std::string failure;      ///< Why the exchange did not reach its end, if it did not.
  bool untrusted = false;   ///< The failure is that the certificate could not be verified.
  bool never_sent = false;  ///< It failed before any of the request was sent.

  bool succeeded() const { return status >= 200 && status < 300; }

  /// Empty if there is no such header.
  std::string header(const std::string& name) const;
};

/// Sends requests one at a time, and keeps the connection between them. Like curl, it takes its
/// proxy and its certificate authorities from the environment. No proxy is used for loopback.
class HttpClient {
 public:
  /// Takes the body of a successful response as it arrives. Returns false once it has all that it
  /// needs. What it throws is thrown to the caller.
  using BodySink = std::function<bool(const HttpResponse& head, std::string_view bytes)>;

  /// An exchange fails when nothing arrives for `idle_timeout`.
  explicit HttpClient(Seconds idle_timeout);
  ~HttpClient();

  /// Throws an Error on cancellation, or for a body of over 64 MiB. A network failure is returned.
  HttpResponse post(const HttpRequest& request, const BodySink& sink,
                    const Cancellation& cancellation);

  /// As `post`, for a response that is of use only when it is whole.
  HttpResponse get(const HttpRequest& request, const Cancellation& cancellation);

  /// As `post`, but a successful body goes to `sink` alone, and has no limit.
  HttpResponse download(const HttpRequest& request, const BodySink& sink,
                        const Cancellation& cancellation);

 private:
  struct Pool;

  Seconds idle_timeout_;
  std::unique_ptr<Pool> pool_;
};

}  // namespace rowtalk::net

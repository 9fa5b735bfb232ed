#include "net/http.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <ctime>
#include <exception>
#include <optional>

#include <curl/curl.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "net/url.hpp"

namespace rowtalk::net {
namespace {

constexpr long kConnectSeconds = 15;
constexpr long kMaxRedirects = 10;
constexpr int kPollMilliseconds = 50;
constexpr size_t kMaxBodyBytes = 64 << 20;

/// Once the sink has had enough, the response gets this long to end so that its connection can be
/// used again. Some servers never end it.
constexpr Seconds kLinger{0.25};

/// What becomes of a successful body once the sink has seen it.
enum class Body { kept, dropped };

/// One request and its response. It is part of a pool's work for as long as it lives.
class Transfer {
 public:
  Transfer(CURLM* pool, const HttpRequest& request, const HttpClient::BodySink& sink, Seconds idle)
      : pool_(pool), sink_(sink), idle_timeout_(idle), silence_(idle) {
    for (const std::string& header : request.headers) {
      // It is not quoted, since it may hold a key.
      if (!is_header(header)) fail(ErrorKind::invalid, "An HTTP header is malformed.");
      add_header(header);
    }
    if (!request.method.empty()) set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
    if (!request.body.empty()) {
      add_header("Content-Type: application/json");
      add_header("Expect:");  // Otherwise a large request waits for "100 Continue".
      set(CURLOPT_POSTFIELDS, request.body.data());
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
    }
    set(CURLOPT_USERAGENT, fmt::format("rowtalk/{}", kVersion).c_str());
    set(CURLOPT_URL, request.url.c_str());
    set(CURLOPT_HTTPHEADER, headers_.get());
    set(CURLOPT_FOLLOWLOCATION, static_cast<long>(request.follows_redirects));
    set(CURLOPT_MAXREDIRS, kMaxRedirects);
    // By default libcurl would follow one to FTP, or out of TLS.
    set(CURLOPT_REDIR_PROTOCOLS_STR, request.url.starts_with("http:") ? "http,https" : "https");
    // A proxy could not reach it, and would see all that a local model is told.
    if (const auto url = Url::parse(request.url); url && url->is_loopback()) {
      set(CURLOPT_NOPROXY, "*");
    }
    // The curl program reads these, but the library leaves that to its caller.
    set_from("SSL_CERT_FILE", {CURLOPT_CAINFO, CURLOPT_PROXY_CAINFO});
    set_from("CURL_CA_BUNDLE", {CURLOPT_CAINFO, CURLOPT_PROXY_CAINFO});
    set_from("SSL_CERT_DIR", {CURLOPT_CAPATH, CURLOPT_PROXY_CAPATH});
    set(CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
    set(CURLOPT_TCP_KEEPALIVE, 1L);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_QUICK_EXIT, 1L);  // Otherwise cancelling waits for a name lookup that hangs.
    set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    set(CURLOPT_ERRORBUFFER, error_text_.data());
    set(CURLOPT_HEADERFUNCTION, &callback<&Transfer::take_header>);
    set(CURLOPT_HEADERDATA, this);
    set(CURLOPT_WRITEFUNCTION, &callback<&Transfer::take_body>);
    set(CURLOPT_WRITEDATA, this);
    curl_multi_add_handle(pool_, easy_.get());
  }

  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() { curl_multi_remove_handle(pool_, easy_.get()); }

  HttpResponse run(Body body, const Cancellation& cancellation) {
    body_ = body;
    do {
      Deadline::never(&cancellation).check();
    } while (advance());
    return std::move(response_);
  }

 private:
  /// Does what can be done now, then waits a moment. False once the exchange is over.
  bool advance() {
    int count = 0;
    const CURLMcode code = curl_multi_perform(pool_, &count);
    if (thrown_) std::rethrow_exception(thrown_);
    if (code != CURLM_OK) {
      response_.failure = curl_multi_strerror(code);
    } else if (const CURLMsg* done = curl_multi_info_read(pool_, &count)) {
      if (const CURLcode result = done->data.result; result != CURLE_OK) {
        response_.failure = error_text_[0] != 0 ? error_text_.data() : curl_easy_strerror(result);
        response_.untrusted =
            result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE;
        response_.never_sent = response_.untrusted || result == CURLE_COULDNT_RESOLVE_PROXY ||
                               result == CURLE_COULDNT_RESOLVE_HOST ||
                               result == CURLE_COULDNT_CONNECT ||
                               result == CURLE_SSL_CONNECT_ERROR ||
                               (result == CURLE_OPERATION_TIMEDOUT && !began_to_send());
        note_refused_tunnel();
      }
    } else if (silence_.passed()) {
      response_.failure = fmt::format("Nothing arrived for {:g} s", idle_timeout_.count());
    } else if (!linger_ || !linger_->passed()) {
      curl_multi_poll(pool_, nullptr, 0, kPollMilliseconds, nullptr);
      return true;
    }
    return false;
  }

  bool began_to_send() {
    curl_off_t when = 0;
    curl_easy_getinfo(easy_.get(), CURLINFO_PRETRANSFER_TIME_T, &when);
    return when != 0;
  }

  /// A proxy's answer to CONNECT is not the response, and libcurl's words for it do not say
  /// "proxy".
  void note_refused_tunnel() {
    long status = 0;
    curl_easy_getinfo(easy_.get(), CURLINFO_HTTP_CONNECTCODE, &status);
    if (status < 300) return;
    response_.failure = fmt::format("The proxy refused the connection (HTTP {})", status);
    response_.never_sent = true;
    if (status == 407) response_.status = status;
  }

  void take_header(std::string_view line) {
    curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &response_.status);
    if (line.starts_with("HTTP/")) {
      response_.headers.clear();  // They were those of a redirect, or of an interim response.
    } else if (const size_t colon = line.find(':'); colon != std::string_view::npos) {
      response_.headers[ascii_lower(line.substr(0, colon))] = trim(line.substr(colon + 1));
    }
  }

  void take_body(std::string_view bytes) {
    if (linger_) return;
    if (response_.body.size() + bytes.size() > kMaxBodyBytes) {
      fail(ErrorKind::failed, "The server's reply is over the limit of {} MiB.",
           kMaxBodyBytes >> 20);
    }
    if (body_ == Body::kept || !response_.succeeded()) response_.body += bytes;
    if (response_.succeeded() && !sink_(response_, bytes)) linger_.emplace(kLinger);
  }

  /// No exception may pass through libcurl, so one is kept for `advance` to throw.
  template <void (Transfer::*Take)(std::string_view)>
  static size_t callback(char* bytes, size_t /*one*/, size_t count, void* self) {
    auto& transfer = *static_cast<Transfer*>(self);
    try {
      (transfer.*Take)({bytes, count});
      transfer.silence_ = Deadline(transfer.idle_timeout_);
      return count;
    } catch (...) {
      transfer.thrown_ = std::current_exception();
      return 0;
    }
  }

  template <typename Value>
  void set(CURLoption option, Value value) {
    curl_easy_setopt(easy_.get(), option, value);
  }

  void set_from(const char* variable, std::initializer_list<CURLoption> options) {
    const char* value = std::getenv(variable);
    if (value == nullptr || *value == '\0') return;
    for (const CURLoption option : options) set(option, value);
  }

  void add_header(const std::string& header) {
    headers_.reset(curl_slist_append(headers_.release(), header.c_str()));
  }

  CURLM* pool_;
  const HttpClient::BodySink& sink_;
  Body body_ = Body::kept;
  Seconds idle_timeout_;
  Deadline silence_;
  std::optional<Deadline> linger_;
  HttpResponse response_;
  std::exception_ptr thrown_;
  std::array<char, CURL_ERROR_SIZE> error_text_{};
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{{}, &curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{curl_easy_init(), &curl_easy_cleanup};
};

}  // namespace

bool is_header_name(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char byte) {
    return std::isalnum(static_cast<unsigned char>(byte)) != 0 ||
           std::string_view("!#$%&'*+-.^_`|~").find(byte) != std::string_view::npos;
  });
}

bool is_header(std::string_view line) {
  const auto in_value = [](unsigned char byte) { return byte == '\t' || std::iscntrl(byte) == 0; };
  const size_t colon = line.find(':');
  return colon != std::string_view::npos && is_header_name(line.substr(0, colon)) &&
         std::ranges::all_of(line.substr(colon), in_value);
}

std::optional<Seconds> time_until(const std::string& text) {
  const std::time_t date = curl_getdate(text.c_str(), nullptr);
  if (date < 0) return std::nullopt;
  return Seconds(std::difftime(date, std::time(nullptr)));
}

std::string HttpResponse::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

/// The multi interface, because curl_easy_perform would notice a cancellation only once a second.
struct HttpClient::Pool {
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> handle{curl_multi_init(),
                                                               &curl_multi_cleanup};
};

HttpClient::HttpClient(Seconds idle_timeout) : idle_timeout_(idle_timeout) {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (started != CURLE_OK) {
    fail(ErrorKind::failed, "Cannot start libcurl: {}.", curl_easy_strerror(started));
  }
  pool_ = std::make_unique<Pool>();
}

HttpClient::~HttpClient() = default;

HttpResponse HttpClient::post(const HttpRequest& request, const BodySink& sink,
                              const Cancellation& cancellation) {
  return Transfer(pool_->handle.get(), request, sink, idle_timeout_).run(Body::kept, cancellation);
}

HttpResponse HttpClient::get(const HttpRequest& request, const Cancellation& cancellation) {
  return post(request, [](const HttpResponse&, std::string_view) { return true; }, cancellation);
}

HttpResponse HttpClient::download(const HttpRequest& request, const BodySink& sink,
                                  const Cancellation& cancellation) {
  return Transfer(pool_->handle.get(), request, sink, idle_timeout_)
      .run(Body::dropped, cancellation);
}

}  // namespace rowtalk::net

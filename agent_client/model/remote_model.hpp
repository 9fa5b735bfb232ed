#pragma once

#include <future>
#include <utility>

#include "model/dialect.hpp"
#include "model/endpoint.hpp"
#include "model/model.hpp"
#include "model/server_info.hpp"
#include "net/http.hpp"

namespace rowtalk::model {

/// A model behind a Chat Completions, Responses or Ollama API. A request that fails before its
/// reply begins is sent again as `retry_delay` says, or in another Dialect; a reply that breaks off
/// is not.
class RemoteModel : public Model {
 public:
  /// Generous, because a model on a CPU is silent for as long as it reads the prompt.
  static constexpr Seconds kIdleTimeout{600};

  /// `notice` is told of each change of dialect that worked, and of signs of a trimmed prompt.
  RemoteModel(Endpoint endpoint, Notice notice, Seconds idle_timeout = kIdleTimeout);

  ~RemoteModel() override { prefill_cancellation_.request(); }

  Reply complete(const Request& request, const TextSink& on_text,
                 const Cancellation& cancellation) override;
  void prefill(const Request& request) override;
  std::optional<int64_t> window() const override { return server_.window; }

  /// Adapts requests to a self-hosted server. `complete` does this itself when a response first
  /// identifies one.
  void set_server_info(const ServerInfo& info);

 private:
  /// A dialect on trial. It is kept only if it gets a reply, so that a wrong guess does not last.
  struct Trial {
    Dialect dialect;
    std::vector<std::string> notices;
  };

  /// Nothing if the request is to be sent again, as `trial` now stands.
  std::optional<Reply> attempt(const Request& request, Trial& trial, const TextSink& on_text,
                               const Cancellation& cancellation);
  bool learn(const Request& request, long status, const Complaint& complaint, Trial& trial) const;
  bool identify_server(const net::HttpResponse& head, std::string_view body_start, Trial& trial,
                       const Cancellation& cancellation);
  bool suit_llama(const Request& request, Trial& trial) const;
  void check_for_trimming(const Request& request, const Usage& usage);
  net::HttpResponse post_with_retries(const net::HttpRequest& request,
                                      const net::HttpClient::BodySink& sink,
                                      const Cancellation& cancellation);

  Endpoint endpoint_;
  Notice notice_;
  net::HttpClient http_;
  Dialect dialect_;
  ServerInfo server_;
  bool is_server_identified_ = false;
  Cancellation prefill_cancellation_;
  std::future<void> prefill_;  ///< Its destructor waits, so it follows the cancellation.
  bool starts_in_thought_ = false;
  bool warned_of_trimming_ = false;
};

}  // namespace rowtalk::model

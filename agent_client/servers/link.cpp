#include "link.hpp"

#include <filesystem>

#include "base/text.hpp"
#include "http_transport.hpp"
#include "servers/child_process.hpp"
#include "stdio/pipe_transport.hpp"

namespace rowtalk::servers {
namespace {

class ChildLink : public Link {
 public:
  ChildLink(const Launch& launch, size_t max_message_bytes)
      : program_(launch.program),
        process_(launch),
        transport_(process_.input(), process_.output(), max_message_bytes) {}

  mcp::Transport& transport() override { return transport_; }
  bool usable() override { return process_.running(); }
  void close() override { process_.stop(); }
  std::string take_log() override { return process_.take_errors(); }

  Error cause_of(const mcp::Disconnected& /*symptom*/) override {
    const std::optional<int> status = process_.stop();
    const std::string errors = process_.take_errors();
    const std::string name = std::filesystem::path(program_).filename();
    std::string_view words = trim(errors);
    if (status == 2 && !words.empty()) {
      words.remove_prefix(words.rfind('\n') + 1);  // Any lines before it are its debug log.
      if (words.starts_with(name + ": ")) words.remove_prefix(name.size() + 2);
      return {ErrorKind::invalid, std::string(words)};
    }
    return {ErrorKind::failed,
            fmt::format("{} ended as it started ({}). {}", program_,
                        status ? fmt::format("exit status {}", *status) : "killed by a signal",
                        words.empty() ? "Run it by hand to see why." : last_words(words))};
  }

 private:
  std::string program_;
  ChildProcess process_;
  stdio::PipeTransport transport_;
};

class HttpLink : public Link {
 public:
  HttpLink(const Remote& remote, size_t max_message_bytes)
      : transport_(remote, max_message_bytes) {}

  mcp::Transport& transport() override { return transport_; }
  bool usable() override { return !closed_ && !transport_.stale(); }
  void close() override { closed_ = true; }
  bool admit(const mcp::Tool& tool) override { return transport_.learn(tool); }

 private:
  HttpTransport transport_;
  bool closed_ = false;
};

}  // namespace

std::string last_words(std::string_view log) {
  constexpr size_t kMaxBytes = 1000;
  log = trim(log);
  if (log.size() <= kMaxBytes) return std::string(log);
  log.remove_prefix(utf8_prefix(log, log.size() - kMaxBytes).size());
  return "…" + std::string(log);
}

std::unique_ptr<Link> open_link(const Address& address, size_t max_message_bytes) {
  if (const auto* launch = std::get_if<Launch>(&address)) {
    return std::make_unique<ChildLink>(*launch, max_message_bytes);
  }
  return std::make_unique<HttpLink>(std::get<Remote>(address), max_message_bytes);
}

}  // namespace rowtalk::servers

#pragma once

#include "mcp/transport.hpp"
#include "stdio/lines.hpp"

namespace rowtalk::stdio {

/// A client's end of MCP over stdio: one message a line, on the pipes of a child process.
class PipeTransport : public mcp::Transport {
 public:
  static constexpr size_t kMaxReplyBytes = size_t{1} << 30;

  /// The caller keeps both descriptors open, and must ignore SIGPIPE.
  PipeTransport(int to_server, int from_server, size_t max_reply_bytes = kMaxReplyBytes);

  void send(std::string_view message, const Deadline& deadline) override;
  std::string_view receive(const Deadline& deadline) override;
  bool wait_for_input(Seconds timeout) override;

 private:
  int to_server_;
  size_t max_reply_bytes_;
  LineReader reader_;
};

}  // namespace rowtalk::stdio

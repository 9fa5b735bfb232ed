#include "stdio/pipe_transport.hpp"

#include <fcntl.h>

namespace rowtalk::stdio {

PipeTransport::PipeTransport(int to_server, int from_server, size_t max_reply_bytes)
    : to_server_(to_server),
      max_reply_bytes_(max_reply_bytes),
      reader_(from_server, max_reply_bytes) {
  // Otherwise a server that has stopped reading would hold us past any deadline.
  ::fcntl(to_server, F_SETFL, ::fcntl(to_server, F_GETFL) | O_NONBLOCK);
}

void PipeTransport::send(std::string_view message, const Deadline& deadline) {
  try {
    if (write_line(to_server_, message, deadline)) return;
  } catch (const Error&) {
    // Half a line may be in the pipe, which would spoil the next message too.
    throw mcp::Disconnected("The server did not take in the whole request.");
  }
  throw mcp::Disconnected("The server has exited.");
}

std::string_view PipeTransport::receive(const Deadline& deadline) {
  const auto [status, line] = reader_.next(deadline);
  if (status == LineReader::Status::closed) throw mcp::Disconnected("The server has exited.");
  if (status == LineReader::Status::too_long) {
    throw mcp::Disconnected(
        fmt::format("The server sent a message of more than {} MiB.", max_reply_bytes_ >> 20));
  }
  return line;
}

bool PipeTransport::wait_for_input(Seconds timeout) { return reader_.wait_for_input(timeout); }

}  // namespace rowtalk::stdio

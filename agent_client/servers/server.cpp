#include "servers/server.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "http_transport.hpp"
#include "link.hpp"
#include "mcp/jsonrpc.hpp"
#include "stdio/pipe_transport.hpp"

namespace rowtalk::servers {
namespace {

constexpr size_t kMaxForeignMessageBytes = 16 << 20;

/// How many of its timeouts a foreign server's reports of progress can buy it.
constexpr int kMaxForeignTimeouts = 10;

mcp::Client::Options client_options(const Address& address, const Server::Options& options) {
  mcp::Client::Options client{
      .implementation = {kHost, kVersion},
      .timeout = std::visit([](const auto& where) { return where.timeout; }, address),
      .approve = options.approve,
      .elicit = options.elicit,
      .watches_tools = options.foreign};
  if (options.foreign) {
    client.longest_call = client.timeout * kMaxForeignTimeouts;
  } else if (std::holds_alternative<Remote>(address)) {
    client.longest_call = Seconds::max();  // It keeps its own time limit, which we do not know.
  }
  return client;
}

}  // namespace

struct Server::Connection {
  Connection(const Address& address, const Options& options)
      : link(open_link(address, options.foreign ? kMaxForeignMessageBytes
                                                : stdio::PipeTransport::kMaxReplyBytes)),
        client(link->transport(), client_options(address, options)) {}

  /// A call that is turned away for its headers is sent again if the tool now wants others.
  mcp::ToolResult call(const std::string& name, std::string_view arguments,
                       const Cancellation& cancellation, const mcp::CallOptions& options) {
    try {
      return client.call_tool(name, arguments, cancellation, options);
    } catch (const jsonrpc::RpcError& error) {
      if (error.code() != jsonrpc::kHeaderMismatch) throw;
      const std::vector<mcp::Tool> tools = client.list_tools(cancellation);
      tools_stale = true;
      const auto tool = std::ranges::find(tools, name, &mcp::Tool::name);
      if (tool == tools.end() || !link->admit(*tool)) throw;
    }
    return client.call_tool(name, arguments, cancellation, options);
  }

  std::unique_ptr<Link> link;
  mcp::Client client;
  bool tools_stale = false;  ///< The list has changed, and `Server::tools_` does not show that yet.
};

Server::Server(Address address, Options options, const Cancellation& cancellation)
    : address_(std::move(address)), options_(std::move(options)) {
  connect(cancellation);
  instructions_ = connection_->client.instructions();
  load_tools(cancellation);
}

Server::~Server() = default;

void Server::load_tools(const Cancellation& cancellation) {
  std::vector<mcp::Tool> listed = connection_->client.list_tools(cancellation);
  tools_.clear();
  for (mcp::Tool& tool : listed) {
    try {
      connection_->link->admit(tool);
      tools_.push_back(std::move(tool));
    } catch (const Error& error) {
      options_.notice(fmt::format("The tool {} is left out. {}", dump(tool.name), error.what()));
    }
  }
  relay_log();
}

bool Server::refresh_tools(const Cancellation& cancellation) {
  if (!connection_ || !connection_->link->usable()) return false;
  try {
    if (connection_->client.poll_tool_changes(cancellation)) connection_->tools_stale = true;
    if (!connection_->tools_stale) return false;
    load_tools(cancellation);
    connection_->tools_stale = false;
    return true;
  } catch (const jsonrpc::RpcError& error) {
    log::debug(fmt::format("The server rejected tools/list with the code {}.", error.code()));
  } catch (const Error& error) {
    Deadline::never(&cancellation).check();
    // Otherwise every request to the model would wait for the same timeout.
    connection_->link->close();
    options_.notice(fmt::format("Cannot update its list of tools. {}", error.what()));
  }
  return false;
}

void Server::connect(const Cancellation& cancellation) {
  connection_.reset();
  // Some legacy servers do not survive the probe for the stateless era, so they get a second life.
  for (bool probes = true;; probes = false) {
    auto fresh = std::make_unique<Connection>(address_, options_);
    try {
      probes ? fresh->client.connect(cancellation) : fresh->client.connect_legacy(cancellation);
      connection_ = std::move(fresh);
      return;
    } catch (const mcp::Disconnected& symptom) {
      if (!probes || !options_.foreign) throw fresh->link->cause_of(symptom);
    } catch (const mcp::Undelivered& error) {
      if (error.kind() != ErrorKind::denied) throw;
      fail(error.kind(), "{} {}", error.what(),
           options_.foreign ? R"(Check the "headers" of its entry. Rowtalk has no OAuth.)"
                            : "Check the address and ROWTALK_TOKEN.");
    }
  }
}

void Server::reconnect(const Cancellation& cancellation) {
  relay_log();
  connect(cancellation);
  for (const mcp::Tool& tool : tools_) connection_->link->admit(tool);
  if (const auto* launch = std::get_if<Launch>(&address_)) {
    options_.notice(launch->keeps_data
                        ? "The server had stopped, and was started again."
                        : "The server had stopped, and was started again with a fresh database.");
  }
}

mcp::ToolResult Server::call(const std::string& name, std::string_view arguments,
                             const Cancellation& cancellation, const mcp::CallOptions& options) {
  try {
    return send(name, arguments, cancellation, options);
  } catch (const SessionExpired&) {
    return send(name, arguments, cancellation, options);
  }
}

mcp::ToolResult Server::send(const std::string& name, std::string_view arguments,
                             const Cancellation& cancellation, const mcp::CallOptions& options) {
  if (!connection_ || !connection_->link->usable()) reconnect(cancellation);
  Deadline::never(&cancellation).check();

  mcp::ToolResult result;
  try {
    result = connection_->call(name, arguments, cancellation, options);
  } catch (const jsonrpc::RpcError& error) {
    result = {.text = error.what(), .error = error.kind()};
  } catch (const mcp::Undelivered&) {
    throw;
  } catch (const Error& error) {
    const bool disconnected = dynamic_cast<const mcp::Disconnected*>(&error) != nullptr;
    // It must be gone before anyone looks at what it did, or it might yet do more.
    if (disconnected || !cancellation.requested()) connection_->link->close();
    if (cancellation.requested()) throw Unanswered("The call was cancelled.");
    if (options_.foreign) tell_why_lost(error);
    if (error.kind() == ErrorKind::timeout) throw Unanswered("The server hung during the call.");
    const bool is_our_child = !options_.foreign && !is_remote();
    throw Unanswered(disconnected && is_our_child ? "The server stopped during the call."
                                                  : error.what());
  }
  relay_log();
  return result;
}

void Server::tell_why_lost(const Error& error) {
  if (error.kind() == ErrorKind::timeout) {
    options_.notice(R"(It did not answer in time. If it needs longer, raise its "timeout".)");
  }
  const std::string words = last_words(connection_->link->take_log());
  if (!words.empty()) options_.notice("Its last words were: " + words);
}

void Server::relay_log() {
  const std::string log = connection_ ? connection_->link->take_log() : "";
  if (trim(log).empty()) return;
  options_.foreign ? log::debug(trim(log)) : options_.notice(trim(log));
}

}  // namespace rowtalk::servers

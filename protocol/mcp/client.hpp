#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_fwd.hpp"
#include "mcp/tool.hpp"
#include "mcp/transport.hpp"

namespace rowtalk::jsonrpc {
struct Message;
}

namespace rowtalk::mcp {

/// What one call may add.
struct CallOptions {
  std::map<std::string, std::string> meta;  ///< Members of `_meta`. Each value is JSON text.
  /// Gets the call's notifications as they arrive, with their params as JSON text. With it the call
  /// asks for progress. Progress and Rowtalk's pieces of a result start the timeout again, once
  /// they have been handled. An Error from it cancels the call, and is thrown on.
  std::function<void(std::string_view method, std::string_view params)> on_notification;
};

/// The client's side of one connection, in whichever era the server speaks. One request at a time.
///
/// Requests throw as the Transport does; jsonrpc::RpcError for an error reply; and, once they have
/// told the server to stop, what Deadline::check throws. Nothing is ever sent twice unasked.
class Client {
 public:
  struct Options {
    Implementation implementation;
    /// The longest wait for one reply. Time spent on the server's questions does not count.
    Seconds timeout = std::chrono::seconds(60);
    /// Shows a server's question and returns the person's answer. Any form but
    /// Rowtalk's approval is declined.
    std::function<bool(const std::string& message)> approve;
    /// In place of `approve`, answers any form: takes the params of `elicitation/create` and
    /// returns its result. With neither, the server is told that this client cannot ask.
    std::function<Json(const Json& params)> elicit;
    /// If set, every call asks for progress, which can keep it going for this long.
    std::optional<Seconds> longest_call;
    /// Subscribes to changes of the tool list, where the server requires a subscription.
    bool watches_tools = false;
  };

  Client(Transport& transport, Options options);

  /// Tries the stateless era, and falls back to `connect_legacy`. Some legacy servers exit when
  /// tried: after Disconnected, start the server again and call `connect_legacy` directly.
  void connect(const Cancellation& cancellation);
  void connect_legacy(const Cancellation& cancellation);

  /// What the server wants a model to know. May be empty.
  const std::string& instructions() const { return instructions_; }

  std::vector<Tool> list_tools(const Cancellation& cancellation);

  /// Handles the messages that arrived between requests. True if the tool list may have changed
  /// since `list_tools` was last called.
  bool poll_tool_changes(const Cancellation& cancellation);

  /// `arguments` is the text of a JSON object, and is passed on as written so that no number in it
  /// is rounded. Throws an `invalid` Error, and sends nothing, if it is anything else.
  ToolResult call_tool(const std::string& name, std::string_view arguments,
                       const Cancellation& cancellation, const CallOptions& call = {});

 private:
  /// False if the server does not speak the stateless era.
  bool discover(Seconds timeout, const Cancellation& cancellation);

  /// `call` is null unless the request calls a tool.
  Json request(std::string_view method, const std::string& params, Seconds timeout,
               const Cancellation& cancellation, const CallOptions* call = nullptr);
  Json await_reply(int64_t id, Seconds timeout, const Cancellation& cancellation,
                   const CallOptions* call);
  void read_server_info(const Json& result);

  /// The next message, from `batched_` first. It is valid until the next call.
  std::string_view receive_message(const Deadline& deadline);
  std::string encode_reply(const jsonrpc::Message& request, bool in_call);
  Json answer(std::string_view method, const Json& params);
  std::string with_meta(Json params) const;
  Json capabilities() const;

  Transport& transport_;
  Options options_;
  std::string instructions_;
  std::deque<std::string> batched_;  ///< The messages of a batch that are still to be read.
  std::string unbatched_;            ///< The one that is being read.
  int64_t next_id_ = 0;
  int questions_ = 0;  ///< Asked during the present call.
  bool modern_ = false;
  bool announces_changes_ = false;  ///< The server has the capability `tools.listChanged`.
  bool tools_changed_ = false;
  Deadline notification_grace_{Seconds(0)};  ///< Starts when a call ends.
};

}  // namespace rowtalk::mcp

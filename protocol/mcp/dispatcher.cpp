#include "mcp/dispatcher.hpp"

#include <map>
#include <mutex>

#include "answer_slots.hpp"
#include "base/text.hpp"
#include "methods.hpp"
#include "wire.hpp"

namespace rowtalk::mcp {

using jsonrpc::Message;

class Dispatcher::Impl {
 public:
  explicit Impl(Server& server) : server_(server) {}

  Reply accept(Message message, const std::string& loss, const Channel& channel) {
    switch (message.type) {
      case Message::Type::request:
        return accept_request(std::move(message), loss, channel);
      case Message::Type::malformed:
        return refusal(message.id, message.problem);
      case Message::Type::notification:
        if (message.method == "notifications/cancelled") cancel(member(message.body, "requestId"));
        break;
      case Message::Type::result:
        deliver(message.id, wire::is_approval(message.body) ? Answer::yes : Answer::no);
        break;
      case Message::Type::error:
        deliver(message.id, Answer::none);
        break;
    }
    return {};
  }

  Reply accept_batch(ParsedJson batch, const Channel& channel) {
    if (!takes_batches() || batch.value.empty()) {
      return refusal({},
                     "Send one message at a time. Only protocol version 2025-03-26 has batches, "
                     "and a batch may not be empty.");
    }
    std::vector<Reply> replies;
    for (Json& element : batch.value) {
      Message message = jsonrpc::decode(std::move(element));
      if (message.method == "initialize") {
        message = {.id = message.id, .problem = "initialize may not be part of a batch."};
      }
      if (Reply reply = accept(std::move(message), batch.loss, channel)) {
        replies.push_back(std::move(reply));
      }
    }
    if (replies.empty()) return {};
    return [work = std::move(replies)] {
      std::vector<std::string> messages;
      for (const Reply& reply : work) {
        if (std::string message = reply(); !message.empty()) messages.push_back(std::move(message));
      }
      return messages.empty() ? "" : '[' + join(messages, ",") + ']';
    };
  }

  void close_input() { answers_.close(); }

 private:
  static Reply refusal(const Json& id, const std::string& reason) {
    return [text = jsonrpc::encode_error(id, {jsonrpc::kInvalidRequest, reason})] { return text; };
  }

  bool takes_batches() {
    const std::scoped_lock lock(mutex_);
    return handshake_.version == wire::kOnlyVersionWithBatches;
  }

  Reply accept_request(Message message, const std::string& loss, const Channel& channel) {
    const std::scoped_lock lock(mutex_);
    if (message.method == "initialize") {
      handshake_ = negotiate(message.body);
      handshake_.name = std::string(utf8_prefix(handshake_.name, 200));  // It is kept for long.
      handshake_.name.shrink_to_fit();
    }
    // NOLINTNEXTLINE(modernize-make-shared): it cannot pass on a Cancellation, which does not move.
    const std::shared_ptr<Request> request(
        new Request{std::move(message), loss, handshake_, Cancellation(&channel.cancellation)});
    const auto entry = in_flight_.emplace(request->message.id, &request->cancellation);
    return [this, request, entry, &channel] {
      const bool wanted = !request->cancellation.requested();
      std::string reply = wanted ? reply_to(*request, server_, backchannel(channel)) : "";
      const std::scoped_lock erase_lock(mutex_);
      in_flight_.erase(entry);
      return request->cancellation.requested() ? "" : std::move(reply);
    };
  }

  void cancel(const Json& id) {
    const std::scoped_lock lock(mutex_);
    for (auto [entry, end] = in_flight_.equal_range(id); entry != end; ++entry) {
      entry->second->request();
    }
  }

  void deliver(const Json& id, Answer answer) {
    if (id.is_number_integer()) answers_.deliver(id.get<int64_t>(), answer);
  }

  Backchannel backchannel(const Channel& channel) {
    return {[this, &channel](const std::string& message, const Cancellation& cancellation) {
              return ask(channel, message, cancellation);
            },
            [&channel](std::string_view method, std::string_view params) {
              const std::string message = jsonrpc::encode_notification(method, params);
              if (method == "notifications/progress") return channel.offer(message);
              channel.send(message);
              // A stream cannot be resumed, so the rest of the result would be made for no one.
              if (channel.lost.requested()) fail(ErrorKind::failed, "The client has gone.");
            }};
  }

  Answer ask(const Channel& channel, const std::string& message, const Cancellation& cancellation) {
    const int64_t id = answers_.open();
    channel.send(
        jsonrpc::encode_request(id, "elicitation/create", dump(wire::approval_request(message))));
    const Deadline deadline(server_.options().question_lifetime, &cancellation);
    const auto answer = answers_.wait(id, deadline, channel.lost);
    if (!answer) channel.send(wire::cancellation_of(id));
    return answer.value_or(Answer::none);
  }

  Server& server_;
  AnswerSlots answers_;
  std::mutex mutex_;  ///< Guards all that follows.
  Peer handshake_;
  std::multimap<Json, Cancellation*> in_flight_;
};

Dispatcher::Dispatcher(Server& server) : impl_(std::make_unique<Impl>(server)) {}

Dispatcher::~Dispatcher() = default;

Dispatcher::Reply Dispatcher::accept(ParsedJson message, const Channel& channel) {
  if (message.value.is_array()) return impl_->accept_batch(std::move(message), channel);
  return impl_->accept(jsonrpc::decode(std::move(message.value)), message.loss, channel);
}

void Dispatcher::close_input() { impl_->close_input(); }

}  // namespace rowtalk::mcp

#pragma once

#include <limits>
#include <span>
#include <string>
#include <vector>

#include "model/model.hpp"

namespace rowtalk::agent {

using Recorder = std::function<void(const model::Message&)>;

/// The messages exchanged with a model, kept within its context window.
///
/// They are only ever appended to, so that the model's server can reuse its work on them, until
/// they outgrow the window. Then they give way in this order: the contexts of earlier turns, old
/// results, the oldest turns, and last the present context and the newest results. The system
/// prompt and the present request stay whole, and a call never loses its result.
class Dialogue {
 public:
  Dialogue(model::Model& model, std::string system_prompt, std::vector<mcp::Tool> tools = {});

  /// Adds a request. `context` is what the database says of it, and goes before it as a block of
  /// data unless it is empty or, without `always_repeat_context`, an earlier request has the same.
  void begin_turn(std::string request, std::string context, bool always_repeat_context = false);

  void add(model::Message message);

  void set_system_prompt(std::string text) { messages_.front().text = std::move(text); }

  /// Lets the model's server evaluate the messages so far, before the next request is known.
  void prefill();

  void set_tools(std::vector<mcp::Tool> tools) { tools_ = std::move(tools); }

  /// Takes up a conversation that a Recorder was given, however it ended. Call it first.
  void restore(std::span<const model::Message> earlier);

  /// Is given each message from now on, as it is added. A request comes without its context.
  void record_to(Recorder recorder) { recorder_ = std::move(recorder); }

  /// The model's next message, which is not added. An overflow is met by shrinking and asking
  /// again. If that does not help it is thrown, and nothing has been lost.
  model::Reply reply(const model::TextSink& on_text, const Cancellation& cancellation,
                     bool allows_calls = true);

  /// Makes the messages fit for the next request, however this turn went. Every call must have had
  /// its result.
  void end_turn();

 private:
  model::Reply reply_within_window(const model::TextSink& on_text, const Cancellation& cancellation,
                                   bool allows_calls);
  size_t bytes() const;
  size_t byte_limit() const;
  void shrink_to(size_t limit);
  void shorten_old_results(size_t goal);
  void drop_old_turns(size_t goal);
  void cut_the_present(size_t limit);
  void put_context_in_request();

  model::Model& model_;
  Recorder recorder_;
  std::vector<mcp::Tool> tools_;
  std::vector<model::Message> messages_;
  size_t turn_start_ = 0;  ///< The index of the present request.
  std::string context_;    ///< That of the present request, wherever it is held.
  double bytes_per_token_ = 3;
  size_t ceiling_ = std::numeric_limits<size_t>::max();  ///< In bytes, learnt from overflows.
};

}  // namespace rowtalk::agent

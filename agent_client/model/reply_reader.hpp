#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "complaint.hpp"
#include "model/endpoint.hpp"
#include "model/model.hpp"
#include "net/event_stream.hpp"
#include "net/http.hpp"
#include "responses_decoder.hpp"

namespace rowtalk::model {

/// Reads the body of one successful response, streamed or not, from any API.
class ReplyReader {
 public:
  ReplyReader(const Endpoint& endpoint, Api api, TextSink on_text)
      : endpoint_(endpoint), api_(api), on_text_(std::move(on_text)) {}
  ReplyReader(const ReplyReader&) = delete;
  ReplyReader& operator=(const ReplyReader&) = delete;

  /// False once the reply is over.
  bool feed(std::string_view bytes);

  /// Takes the end of the response. Returns the error that was sent in it, if one was.
  std::optional<Complaint> end(const net::HttpResponse& response);

  /// After an end without an error. Throws an Error if the reply is not whole.
  Reply finish(const net::HttpResponse& response);

 private:
  bool over() const { return complaint_ || assembler_.closed(); }
  void take_event(std::string_view name, std::string_view data);

  const Endpoint& endpoint_;
  Api api_;
  TextSink on_text_;
  ReplyAssembler assembler_;
  ResponsesDecoder responses_{assembler_};
  net::EventStream events_{std::bind_front(&ReplyReader::take_event, this)};
  std::string ndjson_line_;
  std::optional<Complaint> complaint_;
  bool saw_event_ = false;
};

}  // namespace rowtalk::model

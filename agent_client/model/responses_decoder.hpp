#pragma once

#include <string>

#include "base/json.hpp"
#include "model/reply_assembler.hpp"

namespace rowtalk::model {

/// Reads the events of a Responses stream into an assembler, so that calls get the same checks
/// whichever API brought them.
class ResponsesDecoder {
 public:
  explicit ResponsesDecoder(ReplyAssembler& assembler) : assembler_(assembler) {}

  /// Takes one event, or a whole response that was not streamed. Returns the text that it adds.
  std::string add(const ParsedJson& event);

  /// The output items, as the JSON of a ProviderState.
  std::string state() const;

 private:
  std::string add_text(std::string text);
  std::string add_item(const Json& item, const std::string& loss);
  std::string end(const Json& response, const std::string& loss);

  ReplyAssembler& assembler_;
  Json items_ = Json::array();
  bool has_text_ = false;
  bool streams_text_ = false;  ///< So the text of whole items has been seen already.
  bool between_messages_ = false;
  bool has_unfinished_item_ = false;
};

}  // namespace rowtalk::model

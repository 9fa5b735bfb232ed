#include "model/model.hpp"

namespace rowtalk::model {

size_t Request::bytes() const {
  constexpr size_t kFramingBytes = 30;  // What a chat template puts round a message.
  size_t total = 0;
  for (const mcp::Tool& tool : tools) {
    total += kFramingBytes + tool.name.size() + tool.description.size() + tool.input_schema.size();
  }
  for (const Message& message : messages) {
    total += kFramingBytes + message.text.size();
    for (const ToolCall& call : message.calls) total += kFramingBytes + call.arguments.size();
  }
  return total;
}

}  // namespace rowtalk::model

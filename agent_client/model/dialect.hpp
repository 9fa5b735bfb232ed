#pragma once

#include <set>
#include <string>
#include <vector>

#include "model/endpoint.hpp"

namespace rowtalk::model {

class Complaint;

/// How one endpoint wants its requests. What one provider demands another refuses, and a name or
/// an address does not tell which is behind a gateway, so this starts at what most accept and is
/// learnt from refusals.
struct Dialect {
  Api api = Api::chat;
  bool may_switch_api = true;
  int64_t ollama_window = 0;  ///< The window to request, with Api::ollama.

  std::set<std::string> dropped;   ///< Optional fields, of the request or its messages.
  std::string token_limit_name;    ///< If set, what the person's token limit is sent as.
  bool reasoning_off = false;      ///< Tools are allowed only with a `reasoning_effort` of none.
  bool needs_reasoning = false;    ///< Every assistant message must have `reasoning_content`.
  bool needs_signatures = false;   ///< Calls must have a thought signature.
  bool refuses_state = false;      ///< It does not take back the state that it sent.
  bool refuses_null_text = false;  ///< Even beside calls.
  bool short_ids = false;          ///< Even its own call ids must be remapped.
  bool plain_schemas = false;
};

struct Lesson {
  Dialect dialect;
  std::string notice;  ///< Tells the person what is done differently.
};

/// The changes to `dialect` that might cure a refusal, the likeliest first. Some may make no
/// difference to the request at hand. None can be undone by a later one, so trying them ends.
std::vector<Lesson> lessons_from(long status, const Complaint& complaint, const Dialect& dialect);

}  // namespace rowtalk::model

#include "model/dialect.hpp"

#include <array>

#include <fmt/core.h>

#include "complaint.hpp"

namespace rowtalk::model {
namespace {

/// Fields whose loss costs at most some quality. Any other that the person added may be there for
/// privacy or for billing, so its refusal is an error.
constexpr std::array kOptionalFields = {"stream_options",
                                        "reasoning_content",
                                        "reasoning_details",
                                        "extra_content",
                                        "reasoning_effort",
                                        "temperature",
                                        "top_p",
                                        "frequency_penalty",
                                        "presence_penalty",
                                        "response_format",
                                        "seed",
                                        "parallel_tool_calls",
                                        "reasoning",
                                        "include",
                                        "stop",
                                        "stream"};

}  // namespace

std::vector<Lesson> lessons_from(long status, const Complaint& complaint, const Dialect& dialect) {
  std::vector<Lesson> lessons;
  const auto add = [&](std::string notice) -> Dialect& {
    return lessons.emplace_back(Lesson{dialect, std::move(notice)}).dialect;
  };
  const auto drop = [&](const char* field) {
    add(fmt::format("The model refused the field {}, so it is left out.", field))
        .dropped.insert(field);
  };
  const auto without_reasoning = [&] {
    Dialect& next = add("The model takes tools here only without reasoning, so that is off.");
    next.api = Api::chat;
    next.may_switch_api = false;
    next.reasoning_off = true;
  };

  const bool is_missing = status == 404 || status == 405;
  if ((!is_missing && status != 400 && status != 422) || complaint.is_overflow()) return lessons;
  if (dialect.api == Api::chat && complaint.wants_responses_api()) {
    if (dialect.may_switch_api) {
      add("The model needs the Responses API, so that is used.").api = Api::responses;
    } else if (complaint.names("reasoning_effort")) {
      without_reasoning();
    }
    return lessons;
  }
  // Signatures and encrypted reasoning are good only with the host and the account that made them.
  if (complaint.mentions({"invalid `signature`", "invalid signature", "corrupted thought",
                          "invalid_encrypted_content", "items are not persisted"})) {
    add("The model refused its earlier reasoning, so that is left out.").refuses_state = true;
  } else if (is_missing && dialect.api == Api::responses && dialect.may_switch_api) {
    without_reasoning();  // A gateway passed on the advice, but does not have that API.
  }
  if (is_missing || complaint.refuses_tools() || complaint.rejects_call()) return lessons;

  if (complaint.mentions({"missing", "passed back"})) {
    if (complaint.names("reasoning_content")) {
      add("The model wants reasoning with each of its messages, so those without get a blank.")
          .needs_reasoning = true;
    }
    if (complaint.names("thought_signature")) {
      add("The model wants its calls signed, so those of another model are marked as such.")
          .needs_signatures = true;
    }
    if (!lessons.empty()) return lessons;
  }
  if (complaint.names("content") &&
      complaint.mentions({"<nil>", "null", "nonetype", "must be a string", "valid string"})) {
    add("The model refused null text, so empty text is sent.").refuses_null_text = true;
  }
  if (complaint.mentions({"tool call id", "tool_use.id", "`tool_use` ids"})) {
    add("The model refused the ids of its calls, so others are sent.").short_ids = true;
  }
  if (complaint.mentions({"schema", "function_declarations", "function.parameters"})) {
    add("The model refused a tool's schema, so simpler ones are sent.").plain_schemas = true;
    if (complaint.mentions({"schema"})) drop("response_format");
  }
  if (dialect.token_limit_name.empty()) {
    for (const auto& [refused, other] : {std::pair("max_tokens", "max_completion_tokens"),
                                         std::pair("max_completion_tokens", "max_tokens")}) {
      if (!complaint.names(refused)) continue;
      add(fmt::format("The model refused the field {}, so it is sent as {}.", refused, other))
          .token_limit_name = other;
    }
  }
  if (complaint.names("reasoning.effort")) drop("reasoning_effort");
  for (const char* field : kOptionalFields) {
    if (complaint.names(field)) drop(field);
  }
  return lessons;
}

}  // namespace rowtalk::model

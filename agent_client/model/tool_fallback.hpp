#pragma once

#include <utility>

#include "model/model.hpp"

namespace rowtalk::model {

/// Gives tools to any model. Once `inner` turns out to have no tool calling of its own, the tools
/// are described in the prompt, and a JSON schema holds each reply to one call or one answer.
/// Callers see the same messages and replies either way.
///
/// A tool whose description starts with `{` has a short form, which that description shows: its
/// bare arguments, one of which has the tool's name.
class ToolFallback : public Model {
 public:
  /// `notice` tells the person of the switch. With `is_forced`, native calls are never tried.
  ToolFallback(Model& inner, Notice notice, bool is_forced = false)
      : inner_(inner), notice_(std::move(notice)), native_(!is_forced) {}

  Reply complete(const Request& request, const TextSink& on_text,
                 const Cancellation& cancellation) override;
  void prefill(const Request& request) override;
  std::optional<int64_t> window() const override { return inner_.window(); }

 private:
  Model& inner_;
  Notice notice_;
  bool native_;
};

}  // namespace rowtalk::model

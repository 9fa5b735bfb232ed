#pragma once

#include "model/model.hpp"

namespace rowtalk::agent {

/// A model that acts by writing fenced Python, made to look like one that calls `run_python`. So
/// one loop serves both, and the model needs no tool calling of its own.
class FencedCode : public model::Model {
 public:
  /// `inner` must outlive it.
  explicit FencedCode(model::Model& inner) : inner_(inner) {}

  /// The blocks of a reply become one call, and its text is only what came before them: what a
  /// model says after its code, it says without having seen the output.
  model::Reply complete(const model::Request& request, const model::TextSink& on_text,
                        const Cancellation& cancellation) override;

  std::optional<int64_t> window() const override { return inner_.window(); }

 private:
  model::Model& inner_;
};

}  // namespace rowtalk::agent

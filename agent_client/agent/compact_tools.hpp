#pragma once

#include <vector>

#include "model/model.hpp"
#include "servers/toolbox.hpp"

namespace rowtalk::agent {

/// Presents Rowtalk's tools to a small model as `sql` and `undo`, so that it need not choose
/// between reading and writing, and shortens their results. Callers see the real tools.
class CompactTools : public model::Model {
 public:
  /// The references must outlive it.
  CompactTools(model::Model& inner, servers::Toolbox& toolbox) : inner_(inner), toolbox_(toolbox) {}

  model::Reply complete(const model::Request& request, const model::TextSink& on_text,
                        const Cancellation& cancellation) override;
  void prefill(const model::Request& request) override;
  std::optional<int64_t> window() const override { return inner_.window(); }

 private:
  std::vector<mcp::Tool> convert_tools(std::span<const mcp::Tool> tools) const;
  void resolve_call(model::ToolCall& call, const Cancellation& cancellation);

  model::Model& inner_;
  servers::Toolbox& toolbox_;
};

}  // namespace rowtalk::agent

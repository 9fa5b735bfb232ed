#pragma once

#include "agent/own_tool.hpp"
#include "session.hpp"

namespace rowtalk::commands {

/// The name of the tool below.
inline constexpr const char* kDrawChart = "draw_chart";

/// Lets a model draw the result of a query on the screen. It cannot save a file.
class ChartTool : public agent::OwnTool {
 public:
  explicit ChartTool(Session& session);

  const mcp::Tool& tool() const override { return tool_; }
  servers::Outcome call(std::string_view arguments, agent::Errand& errand) override;

 private:
  Session& session_;
  mcp::Tool tool_;
};

}  // namespace rowtalk::commands

#pragma once

#include <string>
#include <vector>

#include "mcp/server.hpp"
#include "tools/database.hpp"

namespace rowtalk {

struct ToolSpec;

/// Rowtalk's tools, as far as one role may use them.
class Toolbox : public mcp::ToolSet {
 public:
  /// `databases` must outlive it.
  explicit Toolbox(const Databases& databases);
  ~Toolbox() override;

  /// What a model should know before it uses the tools.
  std::string instructions() const;

  std::vector<mcp::Tool> list() const override;
  mcp::Outcome call(const mcp::Call& call) override;

 private:
  const ToolSpec& spec_named(const std::string& name) const;
  bool is_offered(const ToolSpec& spec) const;
  std::string describe_databases() const;

  const Databases& databases_;
  std::vector<std::string> database_names_;
  std::vector<ToolSpec> specs_;
};

}  // namespace rowtalk

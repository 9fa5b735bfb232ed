#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "servers/outcome.hpp"
#include "servers/person.hpp"
#include "servers/server.hpp"

namespace rowtalk::servers {

/// Stands between a server's name and its tool's. No tool of Rowtalk's has it.
inline constexpr std::string_view kToolSeparator = "__";

/// What the person's configuration says of another server. Tools go by the server's own names.
struct OtherServer {
  std::string name;
  Address address;
  std::string problem;  ///< If set, why it cannot be started.
  bool trusts_all = false;
  std::set<std::string> trusted;
  std::optional<std::set<std::string>> included;  ///< If set, no other tool is used.
  std::set<std::string> excluded;
};

/// MCP servers that are not Rowtalk's. Nothing that they say is relied on, and whatever they do
/// costs one failed call at most.
class OtherServers {
 public:
  /// With Rowtalk's own, this keeps within the 128 tools that OpenAI takes.
  static constexpr size_t kMaxTools = 112;

  /// Starts them side by side. One that fails is left out, and `person` is told.
  OtherServers(const std::vector<OtherServer>& servers, size_t max_result_bytes, Person& person,
               const Cancellation& cancellation);
  ~OtherServers();

  /// Each is named SERVER__TOOL, as near as model APIs allow, and has the worst annotations.
  const std::vector<mcp::Tool>& tools() const { return tools_; }

  /// Lists again the tools of each server that has announced a change. True if `tools()` changed.
  /// A name always refers to the same tool, and `has` stays true for one that was removed.
  bool refresh_tools(const Cancellation& cancellation);

  bool has(std::string_view tool) const { return routes_.contains(tool); }
  bool trusts(const std::string& tool) const { return routes_.at(tool).trusted; }

  /// The names of those that started.
  std::vector<std::string> names() const;

  /// The name of each that did not, and why.
  const std::vector<std::pair<std::string, std::string>>& left_out() const { return left_out_; }

  /// What those that are wholly trusted want a model to know. May be empty.
  const std::string& instructions() const { return instructions_; }

  /// Asks the person unless the tool is trusted, and sends the call once. Any failure is returned.
  /// Unless it is to be `whole`, the result is cut to the size that a model may be given.
  Outcome call(const std::string& tool, std::string_view arguments,
               const Cancellation& cancellation, bool whole = false);

 private:
  struct Member;
  struct Route {
    Member* member;
    std::string tool;  ///< As its server knows it.
    bool trusted;
  };

  void add_tools(Member& member);
  std::string free_name(const std::string& server, const std::string& tool) const;
  std::optional<mcp::ToolResult> objection_to(const Route& route, std::string_view arguments);

  size_t max_result_bytes_;
  Person& person_;
  std::vector<std::unique_ptr<Member>> members_;
  std::vector<std::pair<std::string, std::string>> left_out_;
  std::vector<mcp::Tool> tools_;
  std::map<std::string, Route, std::less<>> routes_;
  std::string instructions_;
  bool needs_rebuild_ = false;  ///< Persists if a refresh is cancelled between two servers.
};

}  // namespace rowtalk::servers

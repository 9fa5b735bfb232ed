#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "base/json_fwd.hpp"
#include "mcp/jsonrpc.hpp"
#include "mcp/tool.hpp"

/// How MCP's types are spelt on the wire.
namespace rowtalk::mcp::wire {

/// The stateless revision: each request carries its version and capabilities in `_meta`.
inline constexpr std::string_view kModernVersion = "2026-07-28";

/// The revisions that open with `initialize`, newest first. Being dates, they compare as text.
inline constexpr std::array<std::string_view, 4> kLegacyVersions = {"2025-11-25", "2025-06-18",
                                                                    "2025-03-26", "2024-11-05"};
inline constexpr std::string_view kOnlyVersionWithBatches = "2025-03-26";
inline constexpr std::string_view kFirstVersionWithElicitation = "2025-06-18";

inline constexpr const char* kVersionKey = "io.modelcontextprotocol/protocolVersion";
inline constexpr const char* kCapabilitiesKey = "io.modelcontextprotocol/clientCapabilities";
inline constexpr const char* kClientInfoKey = "io.modelcontextprotocol/clientInfo";
inline constexpr const char* kServerInfoKey = "io.modelcontextprotocol/serverInfo";
inline constexpr const char* kErrorKindKey = "rowtalk/error";

bool is_legacy_version(std::string_view version);

/// All of them, newest first.
Json supported_versions();

/// The error for a request of any other.
jsonrpc::RpcError unsupported_version(std::string_view requested);

Json encode(const Implementation& implementation);
Json encode(const Tool& tool);
Tool decode_tool(const Json& json);

/// Whether a result of `initialize` or `server/discover` has the capability `tools.listChanged`.
bool announces_tool_changes(const Json& result);

/// All of a result that can be put into text.
ToolResult decode_tool_result(const Json& json);

/// The `notifications/cancelled` message for a request.
std::string cancellation_of(const Json& id);

// An approval is a form elicitation with one required boolean, `approve`.

bool can_show_forms(const Json& client_capabilities);
Json approval_request(std::string_view message);

/// The message of an approval request; nothing if `params` asks for any other form.
std::optional<std::string> approval_message(const Json& params);
Json approval_answer(bool approved);
bool is_approval(const Json& answer);

}  // namespace rowtalk::mcp::wire

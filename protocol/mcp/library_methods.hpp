#pragma once

#include <optional>
#include <string_view>

#include "base/json.hpp"
#include "mcp/library.hpp"

namespace rowtalk::mcp {

struct LibraryRequest {
  std::string_view method;
  const Json& params;
  bool modern;
  const Cancellation& cancellation;
};

struct LibraryResult {
  Json value;
  bool cacheable = true;  ///< Whether the stateless era wants its cache fields on it.
};

/// Carries out a request about resources, prompts or completion. Nothing for any other method.
/// Throws jsonrpc::RpcError, or what the library throws.
std::optional<LibraryResult> ask_library(Library& library, const LibraryRequest& request);

/// For a list that has one page.
void refuse_cursor(const Json& params);

}  // namespace rowtalk::mcp

#pragma once

#include <cstdint>
#include <optional>

#include "base/deadline.hpp"
#include "model/endpoint.hpp"

namespace rowtalk::model {

/// What a self-hosted model server reports about itself and its model.
struct ServerInfo {
  enum class Kind { unknown, llama_cpp, ollama };

  Kind kind = Kind::unknown;
  std::optional<int64_t> window;  ///< In tokens. On Ollama, the size to request.
  std::optional<int64_t> parameter_count;
  /// False for a llama-server that would silently drop tools, because its chat template has none.
  bool supports_tools = true;
};

/// Identifies llama-server and Ollama. Any other server receives one GET request, and is `unknown`.
ServerInfo detect_server(const Endpoint& endpoint, const Cancellation& cancellation);

/// Reads the window and the tool support of a server that is known to be llama-server.
ServerInfo fetch_llama_properties(const Endpoint& endpoint, const Cancellation& cancellation);

}  // namespace rowtalk::model

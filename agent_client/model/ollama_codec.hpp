#pragma once

#include <cstdint>

#include "base/json_fwd.hpp"

/// Translates between Chat Completions and Ollama's native chat API. Ollama's own compatibility
/// layer cannot set the context window, and silently drops the messages that exceed it.
namespace rowtalk::model {

/// Converts a request body. The server rejects a prompt that exceeds `window` tokens.
Json encode_for_ollama(Json chat_request, int64_t window);

/// Converts one line of a response to a Chat Completions chunk.
Json decode_ollama_chunk(const Json& line);

}  // namespace rowtalk::model

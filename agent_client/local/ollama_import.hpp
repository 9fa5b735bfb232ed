#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "base/deadline.hpp"
#include "base/json_fwd.hpp"
#include "model/endpoint.hpp"

/// Makes a private Ollama server run a GGUF file as llama-server would.
namespace rowtalk::local {

inline constexpr Seconds kLoadTimeout{600};

/// Returns the request options that correspond to the LLAMA_ARG_ variables in `environment`.
/// Throws an `invalid` Error for a value that is not an integer.
Json make_ollama_options(const std::map<std::string, std::string>& environment);

/// Registers `model_file` under the endpoint's model name, and loads it with the endpoint's
/// options. `models_directory` is the server's OLLAMA_MODELS. Returns the server's error, if any.
std::optional<std::string> load_into_ollama(const model::Endpoint& endpoint,
                                            const std::filesystem::path& models_directory,
                                            const std::filesystem::path& model_file,
                                            const Cancellation& cancellation);

}  // namespace rowtalk::local

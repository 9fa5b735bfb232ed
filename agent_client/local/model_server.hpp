#pragma once

#include <filesystem>
#include <optional>

#include "base/files.hpp"
#include "model/endpoint.hpp"
#include "servers/child_process.hpp"

namespace rowtalk::local {

/// Serves one GGUF file on a free loopback port, with llama-server or Ollama as a child process
/// that runs for the lifetime of this object.
class ModelServer {
 public:
  /// Returns once the model is loaded. `launch` gives either program and its environment, in which
  /// an LLAMA_ARG_ variable overrides our default. Throws an Error that quotes the server if the
  /// model cannot be loaded.
  ModelServer(servers::Launch launch, const std::filesystem::path& model_file,
              const Cancellation& cancellation);

  model::Endpoint get_endpoint() const { return model::Endpoint(settings_); }

  /// The stem of the model's file.
  const std::string& get_model_name() const { return model_name_; }

 private:
  void wait_until_ready(std::string_view health_path, const Cancellation& cancellation);
  [[noreturn]] void throw_load_error(std::string_view cause) const;

  std::string model_name_;
  std::string program_name_;
  model::EndpointSettings settings_;
  std::optional<TemporaryFolder> ollama_home_;  ///< Must outlive `process_`.
  std::optional<servers::ChildProcess> process_;
};

}  // namespace rowtalk::local

#pragma once

#include <memory>

#include "local/model_server.hpp"
#include "session.hpp"

namespace rowtalk::commands {

/// Whether no model is set, and the default one is neither on this computer nor to be downloaded.
bool lacks_model(Session& session);

/// Starts the local model that the settings call for, or returns null if they call for none.
/// A model that is not yet on this computer is downloaded only with a yes typed at the terminal, or
/// with --download. Before that, the hub is asked only for the size of a model that the person
/// named, to show at the terminal.
std::unique_ptr<local::ModelServer> start_local_model(Session& session);

/// Starts a server for `file`, and shows the elapsed time while it loads.
std::unique_ptr<local::ModelServer> load_model_file(Session& session, servers::Launch launch,
                                                    const std::filesystem::path& file);

/// Throws the Error that says how to install llama-server or Ollama.
[[noreturn]] void throw_missing_model_server();

}  // namespace rowtalk::commands

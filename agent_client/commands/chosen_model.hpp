#pragma once

#include <memory>
#include <string>

#include "local/model_server.hpp"
#include "model/remote_model.hpp"
#include "model/tool_fallback.hpp"
#include "session.hpp"

namespace rowtalk::commands {

/// The model that the settings name, ready for use: a local one runs for as long as this lives.
class ChosenModel {
 public:
  explicit ChosenModel(Session& session);

  /// Starts nothing itself. `local` is null if the settings name no local model.
  ChosenModel(Session& session, std::unique_ptr<local::ModelServer> local,
              const model::Notice& notice);

  model::Model& get() { return with_tools_; }

  /// Whether the model gets the `small` profile.
  bool is_small() const { return is_small_; }

  /// Which model it is and where, such as "gpt-4o at https://api.openai.com/v1".
  std::string description() const;

 private:
  std::unique_ptr<local::ModelServer> local_;
  model::Endpoint endpoint_;
  model::ServerInfo server_;
  bool is_small_;
  model::RemoteModel remote_;
  model::ToolFallback with_tools_;
};

}  // namespace rowtalk::commands

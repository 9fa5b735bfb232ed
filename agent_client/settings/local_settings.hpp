#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <variant>

#include "local/hub.hpp"
#include "servers/launch.hpp"
#include "settings/model_settings.hpp"

namespace rowtalk::settings {

/// Of the default model, for an offer that is made before the hub has been asked anything.
inline constexpr std::string_view kDefaultModelSize = "about 2.7 GB";

struct LocalModel {
  std::variant<std::filesystem::path, local::HubModel> source;
  bool by_default = false;  ///< No model is set.

  /// Nothing if it has yet to be downloaded.
  std::optional<std::filesystem::path> file() const;
};

/// The model to run on this computer: one named `local/...`, or the default if neither a model nor
/// an address is set. Nothing if `find_endpoint` is to decide. Throws an `invalid` Error for a
/// malformed name or a missing file.
std::optional<LocalModel> find_local_model(const ModelFlags& flags, const Variables& variables);

/// How to start `llama-server`, or else `ollama`. Each is looked for beside this program and then
/// on PATH. Its environment has the basics and the variables that tune it.
std::optional<servers::Launch> find_model_server(const Variables& variables,
                                                 std::string_view argv0);

/// How to start the program that ROWTALK_LLAMA_INSTALLER names, if the environment has that. It is
/// given the directory in which to put either program, and every variable but Rowtalk's secrets.
std::optional<servers::Launch> installer_launch(const Variables& variables, std::string_view argv0);

}  // namespace rowtalk::settings

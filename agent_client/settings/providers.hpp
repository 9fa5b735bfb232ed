#pragma once

#include <string_view>
#include <vector>

#include "settings/variables.hpp"

namespace rowtalk::settings {

/// A provider that a prefix of the model's name picks. `local/` is not one: it starts a server.
struct Provider {
  std::string_view prefix;
  std::string_view address;  ///< Empty for Azure, where each resource has its own.
  Variables::Names keys;
};

inline constexpr std::string_view kOllama = "ollama/";
inline constexpr std::string_view kAzure = "azure/";

const std::vector<Provider>& providers();

/// Null if the name has no such prefix.
const Provider* provider_of_model(std::string_view name);

/// Whether `address` has the scheme, host and port of a hosted provider's.
bool is_at(const std::string& address, std::string_view hosted);

/// The hosted provider that `address` is at, or null.
const Provider* provider_at(const std::string& address);

}  // namespace rowtalk::settings

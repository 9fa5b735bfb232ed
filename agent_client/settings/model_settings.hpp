#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/endpoint.hpp"
#include "settings/variables.hpp"

namespace rowtalk::settings {

inline constexpr std::string_view kHubKey = "HF_TOKEN";
inline constexpr std::string_view kModelHeaders = "ROWTALK_MODEL_HEADERS";
inline constexpr std::string_view kModelBody = "ROWTALK_MODEL_BODY";

/// Empty for a flag that was not given.
struct ModelFlags {
  std::string model;
  std::string base_url;
  std::string api;
  std::vector<std::string> headers;
  std::string body;
  std::string profile;
};

/// The model to use, from flags, then the environment, then `.env`. Throws an `invalid` Error that
/// says what to set if something is missing or malformed.
///
/// A key goes to its own provider or to the address set, nowhere else. An address from `.env` gets
/// only a key from that file, so a folder from elsewhere cannot collect the keys of whoever runs
/// Rowtalk in it.
model::Endpoint find_endpoint(const ModelFlags& flags, const Variables& variables);

/// The endpoint of a local model, with the extra fields and the API that are set. It takes no
/// headers.
model::Endpoint with_extras(const model::Endpoint& local, ModelFlags flags,
                            const Variables& variables);

/// Empty if no model is set.
std::string find_model_name(const ModelFlags& flags, const Variables& variables);

/// The variable that gives the model's address, if one does.
std::optional<Variable> find_address(const Variables& variables);

/// Fills in the key from the first of `names` that is set, and the advice for when it is refused.
/// Returns that variable.
std::optional<Variable> add_key(model::EndpointSettings& settings, const Variables& variables,
                                const Variables::Names& names, bool from_dotenv_only);

/// Whether the variable of that name may hold a key to a model.
bool is_model_key(std::string_view name);

}  // namespace rowtalk::settings

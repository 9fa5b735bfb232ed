#pragma once

#include "settings/model_settings.hpp"

/// What the person adds to each request: headers, fields, the API and the profile.
namespace rowtalk::settings {

/// Which variables may add to the requests for an address. Where one may not, the text says why.
struct ExtrasAllowed {
  std::string_view not_from_environment;
  std::string_view not_from_dotenv;
  /// Names a key that goes with the requests and is not from `.env`, if there is one.
  std::string outer_key;
};

/// Fills in the headers, the body, the API and the profile. Throws an `invalid` Error, which quotes
/// no value, if one is malformed, or is from `.env` and would travel with a key that is not:
/// gateways can be told by a header or a field where to pass a request on to.
void add_extras(model::EndpointSettings& settings, const ModelFlags& flags,
                const Variables& variables, ExtrasAllowed allowed);

}  // namespace rowtalk::settings

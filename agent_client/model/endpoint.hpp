#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "net/url.hpp"

namespace rowtalk::model {

enum class Api { chat, responses, ollama };

/// How much a model is given. `small` is a short prompt, few tools and a grammar for each reply.
enum class Profile { full, small };

// The defaults for a self-hosted model, in tokens. A small one can repeat itself without end.
inline constexpr int64_t kLocalWindow = 16384;
inline constexpr int64_t kLocalReplyTokens = 2048;

/// A model's whereabouts, as the person gave them.
struct EndpointSettings {
  std::string model;  ///< On Azure, the name of the deployment.
  std::string address;
  std::string key;          ///< Empty for a server that needs none.
  bool azure = false;       ///< Set if the address is known to be Azure's whatever it looks like.
  std::string api_version;  ///< On Azure, picks the dated form of the API.
  std::optional<Api> api;   ///< If unset, Chat Completions until the model asks for the other.
  std::optional<Profile> profile;  ///< If unset, the size of the model decides.
  bool is_ollama = false;          ///< The name of the model had the prefix `ollama/`.
  std::vector<std::string>
      headers;              ///< Each is "Name: value", and replaces any of that name before it.
  std::string body = "{}";  ///< A JSON object of fields to add to each request.

  // For messages.
  std::string address_origin;        ///< Such as "endpoint in .env".
  std::string key_advice;            ///< A sentence on what to do if the key is refused.
  std::string key_origin;            ///< Empty if there is no key.
  std::vector<std::string> remarks;  ///< On settings that were found and not used.
};

/// Whether an address has an Azure host, or the path of an Azure deployment.
bool is_azure_address(const std::string& address);

/// The URLs and headers of an OpenAI-compatible API, or of either of Azure's two forms of it.
class Endpoint {
 public:
  /// Throws an `invalid` Error if the address is not an HTTP URL, or the key fits no header.
  explicit Endpoint(EndpointSettings settings);

  const EndpointSettings& settings() const { return settings_; }

  std::string url(Api api) const;

  /// The URL of an operation, such as "chat/completions".
  std::string url(std::string_view operation) const;

  /// The URL of something that the server has beside its API, such as "health".
  std::string server_url(std::string_view path) const;

  /// The header that carries the key, and the extra ones, as "Name: value".
  std::vector<std::string> headers() const;

  /// The base URL without the parts that may be secret: password and query.
  const std::string& shown_url() const { return shown_url_; }

  /// The model and where it is, such as "gpt-4o at https://api.openai.com/v1". It has no secret.
  std::string identity() const { return settings_.model + " at " + shown_url_; }

  /// `text` with the key blanked out, and whatever in the address, the extra headers or the extra
  /// fields could be one. Servers quote them in their errors.
  std::string without_secrets(std::string text) const;

 private:
  EndpointSettings settings_;
  std::string base_url_;
  std::string shown_url_;
  std::string query_;
  std::vector<std::string> secrets_;
  bool dated_ = false;
};

}  // namespace rowtalk::model

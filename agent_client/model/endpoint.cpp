#include "model/endpoint.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/address.hpp"
#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "net/secrets.hpp"

namespace rowtalk::model {
namespace {

constexpr std::array<std::string_view, 5> kAzureHosts = {
    ".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com",
    ".openai.azure.us", ".openai.azure.cn"};
constexpr std::string_view kDeployments = "/openai/deployments/";
constexpr std::string_view kDefaultApiVersion = "2024-10-21";

bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string without_suffix(std::string text, std::string_view suffix) {
  while (text.ends_with(suffix)) text.resize(text.size() - suffix.size());
  return text;
}

std::string_view name_of_header(std::string_view header) {
  return header.substr(0, header.find(':'));
}

std::vector<std::string> secrets_in(const EndpointSettings& settings, const net::Url& url) {
  std::vector<std::string> secrets = net::secrets_in(url, settings.headers);
  net::add_secret(secrets, settings.key);
  for (const Json& value : parse_json(settings.body).flatten()) {
    if (value.is_string()) net::add_suspect(secrets, value.get_ref<const std::string&>());
  }
  return secrets;
}

}  // namespace

bool is_azure_address(const std::string& address) {
  const auto url = net::Url::parse(address);
  const auto is_its_host = [&](auto suffix) { return url->host.ends_with(suffix); };
  return url && (has(url->path, kDeployments) || std::ranges::any_of(kAzureHosts, is_its_host));
}

Endpoint::Endpoint(EndpointSettings settings) : settings_(std::move(settings)) {
  const auto url = net::Url::parse(settings_.address);
  if (!url) {
    // The text is not quoted: it may be a key on the wrong line.
    fail(ErrorKind::invalid,
         "The address ({}) is not a URL. Write it like https://HOST/v1 or "
         "http://localhost:8080/v1.",
         settings_.address_origin);
  }
  if (!std::ranges::all_of(settings_.key, [](char byte) { return byte > ' ' && byte <= '~'; })) {
    fail(ErrorKind::invalid, "The API key has a space or a character that is not ASCII. {}",
         settings_.key_advice);
  }

  // Portals show the whole URL of the operation, and people paste that.
  std::string path = without_suffix(without_suffix(url->path, "/"), "/chat/completions");
  if (path.ends_with("/responses")) {
    path = without_suffix(path, "/responses");
    settings_.api = settings_.api.value_or(Api::responses);
  }
  query_ = url->query;
  secrets_ = secrets_in(settings_, *url);
  if (settings_.azure || is_azure_address(settings_.address)) {
    const bool versioned = has(query_, "api-version=");
    const std::string root = without_suffix(path, "/openai");
    if (root.substr(0, root.rfind('/')) == "/api/projects") {  // A Foundry project.
      path = root + (versioned ? "/openai" : "/openai/v1");
    } else if (root.empty()) {
      path = versioned || !settings_.api_version.empty()
                 ? std::string(kDeployments) + percent_encode(settings_.model)
                 : "/openai/v1";
    }
    dated_ = has(path, kDeployments);
    if (dated_ && !versioned) {
      query_ += query_.empty() ? "api-version=" : "&api-version=";
      query_ += settings_.api_version.empty() ? std::string(kDefaultApiVersion)
                                              : percent_encode(settings_.api_version);
    }
  }

  base_url_ = url->origin + path;
  shown_url_ = url->shown_origin + path;
}

std::string Endpoint::url(Api api) const {
  if (api == Api::chat) return url("chat/completions");
  if (api == Api::ollama) return server_url("api/chat");
  if (!dated_) return url("responses");
  // It is not under a deployment, and the dated form has it only in preview versions.
  const std::string resource = base_url_.substr(0, base_url_.rfind(kDeployments));
  return resource +
         (has(query_, "preview") ? "/openai/responses?" + query_ : "/openai/v1/responses");
}

std::string Endpoint::url(std::string_view operation) const {
  return fmt::format("{}/{}{}{}", base_url_, operation, query_.empty() ? "" : "?", query_);
}

std::string Endpoint::server_url(std::string_view path) const {
  return fmt::format("{}/{}", without_suffix(base_url_, "/v1"), path);
}

std::vector<std::string> Endpoint::headers() const {
  std::vector<std::string> headers;
  if (!settings_.key.empty()) {
    // Azure's dated form takes only Entra tokens as bearers. They are JWTs, which all begin alike.
    const bool bearer = !dated_ || settings_.key.starts_with("eyJ");
    headers.push_back((bearer ? "Authorization: Bearer " : "api-key: ") + settings_.key);
  }
  for (const std::string& header : settings_.headers) {
    std::erase_if(headers, [&](const std::string& earlier) {
      return equal_ignoring_ascii_case(name_of_header(earlier), name_of_header(header));
    });
    headers.push_back(header);
  }
  return headers;
}

std::string Endpoint::without_secrets(std::string text) const {
  return net::without_secrets(std::move(text), secrets_);
}

}  // namespace rowtalk::model

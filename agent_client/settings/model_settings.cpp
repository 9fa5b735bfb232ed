#include "settings/model_settings.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "model_extras.hpp"
#include "providers.hpp"

namespace rowtalk::settings {
namespace {

constexpr std::string_view kOpenAiAddress = "https://api.openai.com/v1";
constexpr std::string_view kOpenAiPrefix = "openai/";
constexpr std::string_view kOpenAiKey = "OPENAI_API_KEY";
constexpr std::string_view kAzureKey = "AZURE_OPENAI_API_KEY";
constexpr std::string_view kAzureAddress = "AZURE_OPENAI_ENDPOINT";

const Variables::Names kModelNames = {"ROWTALK_MODEL", "model"};
const Variables::Names kAddressNames = {"OPENAI_BASE_URL", "endpoint", kAzureAddress};

/// With these, a stranger's `.env` could read the traffic, and the key in it.
const Variables::Names kRouteNames = {"HTTPS_PROXY",   "https_proxy",  "HTTP_PROXY",
                                      "http_proxy",    "ALL_PROXY",    "all_proxy",
                                      "SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE"};

/// Where the requests go, and which keys may go there.
struct Route {
  std::string address;
  std::string origin;
  bool from_dotenv = false;
  bool azure = false;
  bool is_hosted = false;  ///< The address is a provider's own, and of no use without a key.
  Variables::Names keys;
};

std::string value_of(const std::optional<Variable>& variable) {
  return variable ? std::string(trim(variable->value)) : "";
}

Route route_in(const Variable& variable) {
  return {.address = value_of(variable),
          .origin = variable.origin(),
          .from_dotenv = variable.source == Source::dotenv,
          .azure = variable.name == kAzureAddress};
}

/// An address that the person set. It may be a gateway, to which a prefix is part of a name.
Route set_route(Route route, const Provider* named) {
  const bool is_stripped =
      named != nullptr && (named->prefix == kOllama || named->prefix == kAzure);
  route.azure = route.azure || model::is_azure_address(route.address) ||
                (named != nullptr && named->prefix == kAzure);
  const auto add = [&](const Variables::Names& names) {
    route.keys.insert(route.keys.end(), names.begin(), names.end());
  };
  if (is_at(route.address, kOpenAiAddress)) {
    add({kOpenAiKey});
    return route;
  }
  const Provider* host = provider_at(route.address);
  if (host != nullptr) add(host->keys);
  if (host == nullptr && is_stripped) add(named->keys);
  add(route.azure ? Variables::Names{kAzureKey, kOpenAiKey}
                  : Variables::Names{kOpenAiKey, kAzureKey});
  if (host == nullptr && named != nullptr && !route.azure) add(named->keys);
  return route;
}

Route azure_route(const Provider& azure, const Variables& variables) {
  for (const Source source : {Source::environment, Source::dotenv}) {
    for (const std::string_view name : kAddressNames) {
      const auto address = variables.find({name}, source);
      if (!address) continue;
      const Route route = route_in(*address);
      if (route.azure || model::is_azure_address(route.address)) return set_route(route, &azure);
    }
  }
  fail(ErrorKind::invalid, "No address is set for Azure. Set {} to https://NAME.openai.azure.com.",
       kAzureAddress);
}

/// Returns the API address for a value of OLLAMA_HOST, with the defaults of Ollama's own client.
std::string parse_ollama_host(std::string address) {
  while (address.ends_with('/')) address.pop_back();
  if (address == "ollama.com") address.insert(0, "https://");
  if (address.starts_with(':') && !address.starts_with("::")) address.insert(0, "127.0.0.1");
  if (address.find("://") == std::string::npos) {
    std::string host = address.substr(0, address.find('/'));
    const std::string path = address.substr(host.size());
    if (!host.starts_with('[') && std::ranges::count(host, ':') > 1) host = '[' + host + ']';
    if (host.find(':', host.rfind(']') + 1) == std::string::npos) host += ":11434";
    address = "http://" + host + path;
  }
  return address.ends_with("/v1") ? address : address + "/v1";
}

Route own_route(const Provider& provider, const Variables& variables) {
  if (provider.prefix == kAzure) return azure_route(provider, variables);
  Route route{.address = std::string(provider.address),
              .origin = fmt::format("that of {}; --base-url sets another", provider.prefix),
              .is_hosted = provider.prefix != kOllama};
  if (const auto host = route.is_hosted ? std::nullopt : variables.find({"OLLAMA_HOST"})) {
    route = route_in(*host);
    route.address = parse_ollama_host(route.address);
  }
  route.keys = provider.keys;
  return route;
}

/// Ollama's own settings and messages give its address without the path of this API.
void add_ollama_path(std::string& address) {
  const auto url = net::Url::parse(address);
  if (url && url->path == "/" && url->query.empty()) address = url->origin + "/v1";
}

std::string list_of_prefixes() {
  std::vector<std::string> prefixes;
  for (const Provider& each : providers()) prefixes.emplace_back(each.prefix);
  return join(prefixes, ", ") + ", local/";
}

/// No model of OpenAI's has a slash in its name. Were "olama/qwen3" tried there, OpenAI would get
/// data that was meant to stay on this computer.
std::string name_at_openai(const std::string& name) {
  std::string rest = name.substr(name.starts_with(kOpenAiPrefix) ? kOpenAiPrefix.size() : 0);
  if (!rest.empty() && rest.find('/') == std::string::npos) return rest;
  fail(ErrorKind::invalid,
       "No address is known for the model \"{}\". Begin its name with one of {}, or give its "
       "server's address with --base-url or OPENAI_BASE_URL.",
       name, list_of_prefixes());
}

[[noreturn]] void fail_for_want_of_key(const std::string& model, const Provider* provider) {
  if (provider != nullptr) {
    fail(ErrorKind::invalid,
         "No key is set for the model \"{}\". Set {} in the environment or in .env; or, if that is "
         "its name at a gateway, give the gateway's address with --base-url.",
         model, provider->keys.front());
  }
  fail(ErrorKind::invalid,
       "No key or address is set for the model \"{}\". Set OPENAI_API_KEY to use OpenAI, give "
       "another server's address with --base-url or OPENAI_BASE_URL, or begin the name with one of "
       "{}.",
       model, list_of_prefixes());
}

ExtrasAllowed extras_allowed(const Route& route, const std::optional<Variable>& key) {
  ExtrasAllowed allowed;
  if (route.from_dotenv) {
    allowed.not_from_environment = "an address from .env gets only what that file has";
  }
  const auto url = net::Url::parse(route.address);
  if (!route.from_dotenv && url && (url->origin != url->shown_origin || !url->query.empty())) {
    allowed.outer_key = route.origin;
  }
  if (key && key->source == Source::environment) allowed.outer_key = key->origin();
  return allowed;
}

void remark_on_routes(model::EndpointSettings& settings, const Variables& variables) {
  for (const std::string_view name : kRouteNames) {
    if (!variables.dotenv().contains(name) || variables.environment().contains(name)) continue;
    settings.remarks.push_back(fmt::format(
        "{} in .env is not used: proxies and certificates are set in the environment.", name));
  }
}

}  // namespace

std::string find_model_name(const ModelFlags& flags, const Variables& variables) {
  return flags.model.empty() ? value_of(variables.find(kModelNames)) : flags.model;
}

std::optional<Variable> find_address(const Variables& variables) {
  return variables.find(kAddressNames);
}

std::optional<Variable> add_key(model::EndpointSettings& settings, const Variables& variables,
                                const Variables::Names& names, bool from_dotenv_only) {
  auto key = from_dotenv_only ? variables.find(names, Source::dotenv) : variables.find(names);
  settings.key = value_of(key);
  if (key) {
    settings.key_origin = key->origin();
    settings.key_advice = fmt::format("Check {}.", key->origin());
  } else if (from_dotenv_only) {
    settings.key_advice = fmt::format(
        "Put {} in .env: an address from that file gets only a key from that file.", names.front());
  } else {
    settings.key_advice = fmt::format("Set {} in the environment or in .env.", names.front());
  }
  return key;
}

model::Endpoint find_endpoint(const ModelFlags& flags, const Variables& variables) {
  const std::string name = find_model_name(flags, variables);
  if (name.empty()) {
    fail(ErrorKind::invalid,
         "No model is set. Give --model NAME, or set ROWTALK_MODEL in the environment or in .env, "
         "with OPENAI_API_KEY for OpenAI or OPENAI_BASE_URL for another server.");
  }
  const Provider* named = provider_of_model(name);
  const std::optional<Variable> address =
      flags.base_url.empty() ? find_address(variables) : std::nullopt;
  const bool is_own =
      named != nullptr && flags.base_url.empty() && (!address || !flags.model.empty());

  Route route{.address = std::string(kOpenAiAddress),
              .origin = "the default; OPENAI_BASE_URL sets another",
              .is_hosted = true,
              .keys = {kOpenAiKey}};
  if (is_own) {
    route = own_route(*named, variables);
  } else if (!flags.base_url.empty()) {
    route = set_route({.address = flags.base_url, .origin = "--base-url"}, named);
  } else if (address) {
    route = set_route(route_in(*address), named);
  }

  model::EndpointSettings settings{.model = name,
                                   .address = route.address,
                                   .azure = route.azure,
                                   .address_origin = route.origin};
  if (named != nullptr && (is_own || named->prefix == kOllama || named->prefix == kAzure)) {
    settings.model.erase(0, named->prefix.size());
    if (settings.model.empty()) fail(ErrorKind::invalid, "Give a model's name after {}.", name);
    settings.is_ollama = named->prefix == kOllama;
    if (settings.is_ollama) add_ollama_path(settings.address);
  } else if (route.is_hosted) {
    settings.model = name_at_openai(name);
  }
  if (route.azure) {
    settings.api_version =
        value_of(variables.find({"OPENAI_API_VERSION", "AZURE_OPENAI_API_VERSION", "api_version"}));
  }
  const auto key = add_key(settings, variables, route.keys, route.from_dotenv);
  if (route.is_hosted && settings.key.empty()) fail_for_want_of_key(name, named);

  ExtrasAllowed allowed = extras_allowed(route, key);
  if (is_own && address && address->origin() != route.origin) {
    allowed.not_from_environment = allowed.not_from_dotenv =
        "it belongs with the address that the prefix of --model overrides";
  } else if (is_own && flags.model.empty() &&
             variables.find(kModelNames)->source == Source::dotenv) {
    allowed.not_from_environment = "the provider is chosen in .env";
  }
  add_extras(settings, flags, variables, std::move(allowed));
  remark_on_routes(settings, variables);
  return model::Endpoint(std::move(settings));
}

model::Endpoint with_extras(const model::Endpoint& local, ModelFlags flags,
                            const Variables& variables) {
  model::EndpointSettings settings = local.settings();
  flags.headers.clear();
  add_extras(settings, flags, variables, {});
  settings.headers.clear();
  return model::Endpoint(std::move(settings));
}

bool is_model_key(std::string_view name) {
  const auto has_it = [&](const Provider& each) {
    return std::ranges::count(each.keys, name) != 0;
  };
  return name == kOpenAiKey || name == kModelHeaders || name == kModelBody ||
         std::ranges::any_of(providers(), has_it);
}

}  // namespace rowtalk::settings

#include "model/server_info.hpp"

#include <algorithm>

#include "base/address.hpp"
#include "base/json.hpp"
#include "net/http.hpp"

namespace rowtalk::model {
namespace {

constexpr Seconds kTimeout{10};
constexpr int64_t kOllamaDefaultWindow = 4096;

net::HttpResponse send_request(const Endpoint& endpoint, std::string_view path,
                               const Cancellation& cancellation, std::string body = "") {
  return net::HttpClient(kTimeout).get(
      {.url = endpoint.server_url(path), .headers = endpoint.headers(), .body = std::move(body)},
      cancellation);
}

Json parse_body(const net::HttpResponse& response) {
  return parse_json_if_valid(response.body).value_or(nullptr);
}

std::optional<int64_t> fetch_llama_parameter_count(const Endpoint& endpoint,
                                                   const Cancellation& cancellation) {
  const Json models = member(parse_body(send_request(endpoint, "v1/models", cancellation)), "data");
  for (const Json& entry : models) {
    // A server with one model accepts any name for it.
    if (models.size() == 1 || text_member(entry, "id") == endpoint.settings().model) {
      return integer_member(member(entry, "meta"), "n_params");
    }
  }
  return std::nullopt;
}

int64_t choose_ollama_window(const EndpointSettings& settings, const Json& loaded_models) {
  int64_t current_window = kOllamaDefaultWindow;
  for (const Json& entry : loaded_models) {
    const std::string& name = text_member(entry, "name");
    if (name == settings.model || name == settings.model + ":latest") {
      current_window = integer_member(entry, "context_length").value_or(current_window);
    }
  }
  if (settings.api) return current_window;  // Only the native API can set the window.
  return integer_member(member(parse_json(settings.body), "options"), "num_ctx")
      .value_or(std::max(current_window, kLocalWindow));
}

ServerInfo fetch_ollama_info(const Endpoint& endpoint, const Json& loaded_models,
                             const Cancellation& cancellation) {
  const Json details = parse_body(send_request(endpoint, "api/show", cancellation,
                                               dump({{"model", endpoint.settings().model}})));
  if (details.contains("remote_host")) return {};  // A hosted model, for which Ollama is a proxy.
  const Json& metadata = member(details, "model_info");
  const int64_t window = choose_ollama_window(endpoint.settings(), loaded_models);
  const auto max_window =
      integer_member(metadata, text_member(metadata, "general.architecture") + ".context_length");
  return {.kind = ServerInfo::Kind::ollama,
          .window = std::min(window, max_window.value_or(window)),
          .parameter_count = integer_member(metadata, "general.parameter_count")};
}

}  // namespace

ServerInfo detect_server(const Endpoint& endpoint, const Cancellation& cancellation) {
  // One request identifies both: llama-server names itself in the header of its 404.
  const net::HttpResponse response = send_request(endpoint, "api/ps", cancellation);
  if (response.header("server") == "llama.cpp") {
    ServerInfo info = fetch_llama_properties(endpoint, cancellation);
    info.parameter_count = fetch_llama_parameter_count(endpoint, cancellation);
    return info;
  }
  const Json loaded_models = member(parse_body(response), "models");
  if (!response.succeeded() || !loaded_models.is_array()) return {};
  return fetch_ollama_info(endpoint, loaded_models, cancellation);
}

ServerInfo fetch_llama_properties(const Endpoint& endpoint, const Cancellation& cancellation) {
  const Json properties = parse_body(send_request(
      endpoint, "props?model=" + percent_encode(endpoint.settings().model), cancellation));
  const auto window = integer_member(member(properties, "default_generation_settings"), "n_ctx");
  return {.kind = ServerInfo::Kind::llama_cpp,
          .window = window > 0 ? window : std::nullopt,
          .supports_tools =
              member(member(properties, "chat_template_caps"), "supports_tools") != false};
}

}  // namespace rowtalk::model

#include "model_extras.hpp"

#include <algorithm>
#include <array>

#include "base/json.hpp"
#include "base/text.hpp"
#include "net/http.hpp"

namespace rowtalk::settings {
namespace {

constexpr std::array<std::string_view, 6> kOwnHeaders = {
    "host", "content-length", "content-type", "transfer-encoding", "connection", "expect"};

/// With `n`, the calls of several replies would be mixed up.
constexpr std::array kOwnFields = {"model", "messages",  "input", "instructions",
                                   "tools", "functions", "n"};

void add_header(model::EndpointSettings& settings, std::string_view line,
                const std::string& origin) {
  const size_t colon = std::min(line.find(':'), line.size());
  const std::string_view name = trim(line.substr(0, colon));
  const std::string_view value = trim(line.substr(std::min(colon + 1, line.size())));
  std::string header = fmt::format("{}: {}", name, value);
  if (std::ranges::any_of(header, [](unsigned char byte) { return byte > '~'; })) {
    fail(ErrorKind::invalid, "A header in {} has a character that is not ASCII.", origin);
  }
  if (value.empty() || !net::is_header(header)) {
    fail(ErrorKind::invalid, "A header in {} is malformed. Write it on one line, as Name: value.",
         origin);
  }
  if (std::ranges::count(kOwnHeaders, ascii_lower(name)) != 0) {
    fail(ErrorKind::invalid, "Rowtalk sets the header {} itself. Take it out of {}.", name, origin);
  }
  settings.headers.push_back(std::move(header));
}

void add_fields(model::EndpointSettings& settings, std::string_view text,
                const std::string& origin) {
  const Json fields = parse_json_if_valid(text).value_or(nullptr);
  if (!fields.is_object()) {
    fail(ErrorKind::invalid, R"({} is not a JSON object. Write it like '{{"temperature": 0}}'.)",
         origin);
  }
  for (const char* name : kOwnFields) {
    if (!fields.contains(name)) continue;
    fail(ErrorKind::invalid, "The field {} cannot be set. Take it out of {}.", name, origin);
  }
  Json body = parse_json(settings.body);
  body.update(fields, true);
  settings.body = dump(body);
}

model::Api api_named(std::string_view text, const std::string& origin) {
  const std::string name = ascii_lower(trim(text));
  if (name == "chat") return model::Api::chat;
  if (name == "responses") return model::Api::responses;
  fail(ErrorKind::invalid, "{} must be chat or responses.", origin);
}

model::Profile parse_profile(std::string_view text, const std::string& origin) {
  const std::string name = ascii_lower(trim(text));
  if (name == "small") return model::Profile::small;
  if (name == "full") return model::Profile::full;
  fail(ErrorKind::invalid, "{} must be small or full.", origin);
}

}  // namespace

void add_extras(model::EndpointSettings& settings, const ModelFlags& flags,
                const Variables& variables, ExtrasAllowed allowed) {
  const auto find = [&](std::string_view name) -> std::optional<Variable> {
    for (const auto& [source, why_not] :
         {std::pair(Source::environment, allowed.not_from_environment),
          std::pair(Source::dotenv, allowed.not_from_dotenv)}) {
      auto variable = variables.find({name}, source);
      if (!variable) continue;
      if (why_not.empty()) return variable;
      settings.remarks.push_back(fmt::format("{} is not used: {}.", variable->origin(), why_not));
    }
    return std::nullopt;
  };
  const auto headers = find(kModelHeaders);
  const auto body = find(kModelBody);
  if (headers && headers->source == Source::environment) allowed.outer_key = headers->origin();
  if (!flags.headers.empty()) allowed.outer_key = "--model-header";
  for (const auto& variable : {headers, body}) {
    if (!variable || variable->source != Source::dotenv || allowed.outer_key.empty()) continue;
    fail(ErrorKind::invalid,
         "{} cannot go with {}: that file could have a gateway pass a key on. Put both in .env, or "
         "neither.",
         variable->origin(), allowed.outer_key);
  }

  for (std::string_view rest = headers ? std::string_view(headers->value) : ""; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    if (!trim(line).empty()) add_header(settings, line, headers->origin());
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  for (const std::string& header : flags.headers) add_header(settings, header, "--model-header");

  if (body) add_fields(settings, body->value, body->origin());
  if (!flags.body.empty()) add_fields(settings, flags.body, "--model-body");

  allowed.not_from_environment = allowed.not_from_dotenv = "";  // It can neither leak nor redirect.
  if (!flags.api.empty()) {
    settings.api = api_named(flags.api, "--model-api");
  } else if (const auto api = find("ROWTALK_MODEL_API")) {
    settings.api = api_named(api->value, api->origin());
  }
  if (!flags.profile.empty()) {
    settings.profile = parse_profile(flags.profile, "--model-profile");
  } else if (const auto profile = find("ROWTALK_MODEL_PROFILE")) {
    settings.profile = parse_profile(profile->value, profile->origin());
  }
}

}  // namespace rowtalk::settings

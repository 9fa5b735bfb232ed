#include "chosen_model.hpp"

#include "base/json.hpp"
#include "local_model.hpp"

namespace rowtalk::commands {
namespace {

using ServerKind = model::ServerInfo::Kind;

constexpr int64_t kMaxSmallParameterCount = 10'000'000'000;

model::Notice notice_on(Session& session) {
  return [&session](std::string_view message) {
    session.terminal().note(message, terminal::Style::dim);
  };
}

model::Endpoint endpoint_of(Session& session, const local::ModelServer* local) {
  const settings::ModelFlags& flags = session.line().model;
  return local != nullptr ? settings::with_extras(local->get_endpoint(), flags, session.variables())
                          : settings::find_endpoint(flags, session.variables());
}

/// Hosted providers and other computers are not probed, unless the name says that it is Ollama.
model::ServerInfo probe_server(const model::Endpoint& endpoint, const Cancellation& cancellation) {
  const auto url = net::Url::parse(endpoint.shown_url());
  if (!endpoint.settings().is_ollama && !(url && url->is_loopback())) return {};
  return model::detect_server(endpoint, cancellation);
}

bool has_small_profile(const model::Endpoint& endpoint, const model::ServerInfo& server,
                       bool is_child_process) {
  if (const auto profile = endpoint.settings().profile) return profile == model::Profile::small;
  return server.parameter_count ? *server.parameter_count <= kMaxSmallParameterCount
                                : is_child_process;
}

/// Adds the request fields that suit a small model, under those that the user has set.
model::Endpoint add_small_model_defaults(const model::Endpoint& endpoint, ServerKind kind,
                                         bool is_child_process) {
  Json fields = {{"temperature", 0}};
  // A child has these limits from its LLAMA_ARG_ variables.
  if (!is_child_process) fields["max_tokens"] = model::kLocalReplyTokens;
  if (!is_child_process && kind == ServerKind::llama_cpp) {
    fields["chat_template_kwargs"]["enable_thinking"] = false;
  }
  if (kind == ServerKind::ollama) {
    fields["reasoning_effort"] = "none";
    fields["options"]["repeat_penalty"] = 1;  // SQL has to repeat the names in the prompt.
  }
  model::EndpointSettings settings = endpoint.settings();
  fields.update(parse_json(settings.body), true);
  settings.body = dump(fields);
  return model::Endpoint(std::move(settings));
}

}  // namespace

ChosenModel::ChosenModel(Session& session)
    : ChosenModel(session, start_local_model(session), notice_on(session)) {
  for (const std::string& remark : endpoint_.settings().remarks) {
    session.terminal().note(remark, terminal::Style::yellow);
  }
}

ChosenModel::ChosenModel(Session& session, std::unique_ptr<local::ModelServer> local,
                         const model::Notice& notice)
    : local_(std::move(local)),
      endpoint_(endpoint_of(session, local_.get())),
      server_(probe_server(endpoint_, session.interrupt())),
      is_small_(has_small_profile(endpoint_, server_, local_ != nullptr)),
      remote_(is_small_ ? add_small_model_defaults(endpoint_, server_.kind, local_ != nullptr)
                        : endpoint_,
              notice),
      with_tools_(remote_, notice, is_small_) {
  remote_.set_server_info(server_);
}

std::string ChosenModel::description() const {
  return local_ ? local_->get_model_name() + " on this computer" : endpoint_.identity();
}

}  // namespace rowtalk::commands

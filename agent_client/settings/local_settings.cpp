#include "settings/local_settings.hpp"

#include <algorithm>
#include <cctype>

#include "base/error.hpp"
#include "base/text.hpp"
#include "programs.hpp"
#include "settings/database_settings.hpp"
#include "settings/remote_settings.hpp"

namespace rowtalk::settings {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPrefix = "local/";
constexpr std::string_view kDefaultModel = "unsloth/Qwen3.5-4B-GGUF";

/// Not all of LLAMA_ARG_*: others open the server to the network or give it tools of its own.
const Variables::Names kTuning = {"LLAMA_ARG_THREADS",      "LLAMA_ARG_CTX_SIZE",
                                  "LLAMA_ARG_N_PREDICT",    "LLAMA_ARG_REASONING",
                                  "LLAMA_ARG_N_GPU_LAYERS", "LLAMA_ARG_CHAT_TEMPLATE_FILE",
                                  "LLAMA_ARG_DEVICE",       "CUDA_VISIBLE_DEVICES"};

/// One part of a name on the hub. It becomes part of a URL and of a path.
bool is_plain(std::string_view part) {
  return !part.empty() && part.front() != '.' && std::ranges::all_of(part, [](unsigned char byte) {
    return std::isalnum(byte) != 0 || byte == '-' || byte == '_' || byte == '.';
  });
}

fs::path cache_folder(const Variables& variables) {
  for (const auto& [name, below] : {std::pair("XDG_CACHE_HOME", ""), std::pair("HOME", ".cache")}) {
    const auto folder = variables.find({name}, Source::environment);
    if (folder && folder->value.starts_with('/')) return fs::path(folder->value) / below;
  }
  fail(ErrorKind::invalid, "There is no folder to keep models in. Set HOME or XDG_CACHE_HOME.");
}

fs::path model_file(std::string_view name, const Variables& variables) {
  fs::path file = name;
  // The shell expands a tilde only at the start of a word.
  if (const auto home = variables.find({"HOME"}); home && name.starts_with("~/")) {
    file = fs::path(home->value) / name.substr(2);
  }
  std::error_code error;
  if (fs::is_regular_file(file, error)) return fs::absolute(file);
  fail(ErrorKind::invalid,
       "There is no file {}. Give its path after local/, as in local/models/my.gguf or "
       "local//srv/my.gguf.",
       file.string());
}

local::HubModel hub_model(std::string_view name, const Variables& variables) {
  const size_t colon = name.find(':');
  const std::string_view repository = name.substr(0, colon);
  const size_t slash = repository.find('/');
  if (slash == std::string_view::npos || !is_plain(repository.substr(0, slash)) ||
      !is_plain(repository.substr(slash + 1))) {
    fail(ErrorKind::invalid,
         "\"{}{}\" is not a local model. Write local/OWNER/REPO, local/OWNER/REPO:Q8_0 or "
         "local/FILE.gguf.",
         kPrefix, name);
  }
  const auto address = variables.find({"HF_ENDPOINT"});
  model::EndpointSettings hub{
      .model = std::string(repository),
      .address = address ? std::string(trim(address->value)) : "https://huggingface.co",
      .address_origin = address ? address->origin() : "the default; HF_ENDPOINT sets another"};
  add_key(hub, variables, {kHubKey}, address && address->source == Source::dotenv);
  return {.hub = model::Endpoint(std::move(hub)),
          .quantization = std::string(colon == name.npos ? "" : name.substr(colon + 1)),
          .folder = cache_folder(variables) / "rowtalk/models" / repository};
}

}  // namespace

std::optional<fs::path> LocalModel::file() const {
  const auto* on_hub = std::get_if<local::HubModel>(&source);
  return on_hub != nullptr ? local::find_downloaded(*on_hub) : std::get<fs::path>(source);
}

std::optional<LocalModel> find_local_model(const ModelFlags& flags, const Variables& variables) {
  const std::string name = find_model_name(flags, variables);
  if (!flags.base_url.empty() || !(name.empty() || name.starts_with(kPrefix))) return std::nullopt;
  if (flags.model.empty() && find_address(variables)) return std::nullopt;
  if (name.empty()) return LocalModel{hub_model(kDefaultModel, variables), true};
  const std::string rest = name.substr(kPrefix.size());
  if (ascii_lower(rest).ends_with(".gguf")) return LocalModel{model_file(rest, variables)};
  return LocalModel{hub_model(rest, variables)};
}

std::optional<servers::Launch> find_model_server(const Variables& variables,
                                                 std::string_view argv0) {
  for (const char* name : {"llama-server", "ollama"}) {
    if (std::string program = find_program(name, argv0); !program.empty()) {
      return servers::Launch{.program = std::move(program),
                             .environment = basic_environment(variables, kTuning)};
    }
  }
  return std::nullopt;
}

std::optional<servers::Launch> installer_launch(const Variables& variables,
                                                std::string_view argv0) {
  const auto installer = variables.find({"ROWTALK_LLAMA_INSTALLER"}, Source::environment);
  if (!installer) return std::nullopt;
  servers::Launch launch{
      .program = installer->value, .arguments = {own_folder(argv0)}, .uses_pipes = false};
  for (const auto& [name, assignment] : variables.environment()) {
    if (is_model_key(name) || name == kTokenVariable || name == kPgPassword ||
        name == kDatabasePath)
      continue;
    launch.environment.emplace(name, assignment.value);
  }
  return launch;
}

}  // namespace rowtalk::settings

#include "ollama_import.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include "base/json.hpp"
#include "net/http.hpp"

namespace rowtalk::local {
namespace {

namespace fs = std::filesystem;
using Text = std::string_view;

/// The delimiters of a family of chat templates, each of which contains `marker`.
struct ChatFormat {
  Text marker;
  Text system_prefix;
  Text user_prefix;
  Text assistant_prefix;
  Text suffix;
};

constexpr std::array kChatFormats = {
    ChatFormat{"<|im_sep|>", "<|im_start|>system<|im_sep|>", "<|im_start|>user<|im_sep|>",
               "<|im_start|>assistant<|im_sep|>", "<|im_end|>"},
    ChatFormat{"<|start_header_id|>", "<|start_header_id|>system<|end_header_id|>\n\n",
               "<|start_header_id|>user<|end_header_id|>\n\n",
               "<|start_header_id|>assistant<|end_header_id|>\n\n", "<|eot_id|>"},
    ChatFormat{"<|start_of_role|>", "<|start_of_role|>system<|end_of_role|>",
               "<|start_of_role|>user<|end_of_role|>", "<|start_of_role|>assistant<|end_of_role|>",
               "<|end_of_text|>\n"},
    ChatFormat{"<start_of_turn>", "<start_of_turn>user\n", "<start_of_turn>user\n",
               "<start_of_turn>model\n", "<end_of_turn>\n"},
    ChatFormat{"<|end|>", "<|system|>\n", "<|user|>\n", "<|assistant|>\n", "<|end|>\n"},
    // ChatML. The empty marker makes it the default, as it is in llama.cpp.
    ChatFormat{"", "<|im_start|>system\n", "<|im_start|>user\n", "<|im_start|>assistant\n",
               "<|im_end|>\n"}};

/// Returns the Jinja chat template in the file's metadata, or "" if there is none.
std::string read_chat_template(const fs::path& model_file) {
  // A GGUF entry is its key, a 4-byte type (8 for a string), an 8-byte length and the value.
  constexpr Text kKeyAndType{"tokenizer.chat_template\x08\0\0\0", 27};
  constexpr size_t kMaxMetadataBytes = 32 << 20;
  std::string metadata(kMaxMetadataBytes, '\0');
  std::ifstream(model_file, std::ios::binary).read(metadata.data(), std::ssize(metadata));
  const size_t key_offset = metadata.find(kKeyAndType);
  uint64_t length = 0;
  if (key_offset > metadata.size() - kKeyAndType.size() - sizeof length) return "";
  const size_t length_offset = key_offset + kKeyAndType.size();
  metadata.copy(reinterpret_cast<char*>(&length), sizeof length, length_offset);
  return metadata.substr(length_offset + sizeof length, length);
}

/// Ollama 0.24 cannot run Jinja, and sends no delimiters at all for a template that it does not
/// recognise. Returns a Go template with the delimiters of `jinja`, and with reasoning disabled.
std::string make_go_template(Text jinja) {
  const auto contains = [&](Text part) { return jinja.find(part) != Text::npos; };
  const ChatFormat& format = *std::ranges::find_if(kChatFormats, contains, &ChatFormat::marker);
  std::string assistant_prefix(format.assistant_prefix);
  if (contains("enable_thinking")) {
    assistant_prefix += contains(R"(</think>\n\n)") ? "<think>\n\n</think>\n\n"  // Qwen.
                                                    : "<think>\n\n</think>\n";
  }
  return fmt::format(
      R"({{{{ range .Messages }}}}{{{{ if eq .Role "system" }}}}{0}{{{{ else if eq .Role "user" }}}})"
      R"({1}{{{{ else }}}}{2}{{{{ end }}}}{{{{ .Content }}}}{3}{{{{ end }}}}{2})",
      format.system_prefix, format.user_prefix, assistant_prefix, format.suffix);
}

}  // namespace

Json make_ollama_options(const std::map<std::string, std::string>& environment) {
  Json options = Json::object();
  for (const auto& [variable, option] :
       {std::pair("LLAMA_ARG_CTX_SIZE", "num_ctx"), std::pair("LLAMA_ARG_N_PREDICT", "num_predict"),
        std::pair("LLAMA_ARG_THREADS", "num_thread"),
        std::pair("LLAMA_ARG_N_GPU_LAYERS", "num_gpu")}) {
    if (!environment.contains(variable)) continue;
    options[option] = parse_json_if_valid(environment.at(variable)).value_or(nullptr);
    if (!options[option].is_number_integer()) {
      fail(ErrorKind::invalid, "{} must be an integer.", variable);
    }
  }
  return options;
}

std::optional<std::string> load_into_ollama(const model::Endpoint& endpoint,
                                            const fs::path& models_directory,
                                            const fs::path& model_file,
                                            const Cancellation& cancellation) {
  // Uploading the blob would hash and copy gigabytes at every start. The store is temporary and
  // holds one model, so a link with a placeholder digest is sufficient.
  const std::string digest = "sha256-" + std::string(64, '0');
  std::error_code error;
  fs::create_symlink(model_file, models_directory / "blobs" / digest, error);
  if (error) return error.message();

  const Json definition = {{"files", {{"model.gguf", digest}}},
                           {"template", make_go_template(read_chat_template(model_file))}};
  // A chat request without messages loads the model.
  for (auto [path, body] : {std::pair("api/create", definition),
                            std::pair("api/chat", parse_json(endpoint.settings().body))}) {
    body.update({{"model", endpoint.settings().model}, {"stream", false}});
    const net::HttpResponse response =
        net::HttpClient(kLoadTimeout)
            .get({.url = endpoint.server_url(path), .body = dump(body)}, cancellation);
    if (response.succeeded()) continue;
    return text_member(parse_json_if_valid(response.body).value_or(nullptr), "error") +
           response.failure;
  }
  return std::nullopt;
}

}  // namespace rowtalk::local

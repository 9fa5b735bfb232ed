#include "providers.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "net/url.hpp"

namespace rowtalk::settings {

const std::vector<Provider>& providers() {
  static const std::vector<Provider> all = {
      {kOllama, "http://127.0.0.1:11434/v1", {"OLLAMA_API_KEY"}},
      {"groq/", "https://api.groq.com/openai/v1", {"GROQ_API_KEY"}},
      {"hf/", "https://router.huggingface.co/v1", {"HF_TOKEN"}},
      {"anthropic/", "https://api.anthropic.com/v1", {"ANTHROPIC_API_KEY"}},
      {"gemini/",
       "https://generativelanguage.googleapis.com/v1beta/openai",
       {"GEMINI_API_KEY", "GOOGLE_API_KEY"}},
      {"openrouter/", "https://openrouter.ai/api/v1", {"OPENROUTER_API_KEY"}},
      {kAzure, "", {"AZURE_OPENAI_API_KEY"}}};
  return all;
}

const Provider* provider_of_model(std::string_view name) {
  const auto found = std::ranges::find_if(
      providers(), [&](const Provider& each) { return name.starts_with(each.prefix); });
  return found == providers().end() ? nullptr : &*found;
}

bool is_at(const std::string& address, std::string_view hosted) {
  const auto url = net::Url::parse(address);
  return url && !url->is_loopback() && hosted.starts_with(ascii_lower(url->shown_origin) + "/");
}

const Provider* provider_at(const std::string& address) {
  const auto found = std::ranges::find_if(
      providers(), [&](const Provider& each) { return is_at(address, each.address); });
  return found == providers().end() ? nullptr : &*found;
}

}  // namespace rowtalk::settings

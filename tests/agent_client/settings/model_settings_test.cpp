#include "settings/model_settings.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "support/checks.hpp"

namespace rowtalk::settings {
namespace {

using test::Mentions;

/// Where a request would go and with which key, or what is wrong. Both sources are `.env` text.
std::string request(std::string_view environment, std::string_view dotenv,
                    const ModelFlags& flags = {.model = "m"}) {
  try {
    const auto endpoint = find_endpoint(flags, {parse_dotenv(environment), parse_dotenv(dotenv)});
    return endpoint.url("chat/completions") + " " + join(endpoint.headers(), ", ");
  } catch (const Error& error) {
    return error.what();
  }
}

TEST_CASE("flags beat the environment, which beats .env, and empty means not set") {
  const Variables both(parse_dotenv("model=outer\nOPENAI_BASE_URL=\nendpoint=http://outer"),
                       parse_dotenv("ROWTALK_MODEL=file\nOPENAI_BASE_URL=http://file"));
  CHECK(find_endpoint({}, both).settings().model == "outer");
  CHECK(find_endpoint({}, both).shown_url() == "http://outer");
  CHECK(find_endpoint({"flag", "http://flag"}, both).settings().model == "flag");
  CHECK(find_endpoint({"flag", "http://flag"}, both).shown_url() == "http://flag");
}

TEST_CASE("an OpenAI-compatible address is used as it is given") {
  CHECK(request("OPENAI_API_KEY=k", "") ==
        "https://api.openai.com/v1/chat/completions Authorization: Bearer k");
  for (const std::string path : {"/v1", "/v1/", "/v1/chat/completions"}) {
    CHECK(request("OPENAI_BASE_URL=http://localhost:8080" + path, "") ==
          "http://localhost:8080/v1/chat/completions ");
  }
  CHECK(request("endpoint=https://x.openai.azure.com.example", "") ==
        "https://x.openai.azure.com.example/chat/completions ");
}

TEST_CASE("the four-line .env for Azure works as it is") {
  constexpr std::string_view kFile =
      "OPENAI_API_KEY=k\nendpoint=https://my-resource.openai.azure.com/\nmodel=gpt-4o\n"
      "DATABASE_PATH=data/users.db\n";
  CHECK(request("", kFile, {}) ==
        "https://my-resource.openai.azure.com/openai/v1/chat/completions Authorization: Bearer k");
}

TEST_CASE("an Azure resource gets the current form of the API") {
  for (const std::string path : {"", "/", "/openai", "/openai/v1/"}) {
    CHECK(request("", "OPENAI_API_KEY=k\nendpoint=https://r.openai.azure.com" + path) ==
          "https://r.openai.azure.com/openai/v1/chat/completions Authorization: Bearer k");
  }
  CHECK(request(
            "AZURE_OPENAI_ENDPOINT=https://gate.example\nOPENAI_API_KEY=o\nAZURE_OPENAI_API_KEY=a",
            "") == "https://gate.example/openai/v1/chat/completions Authorization: Bearer a");
}

TEST_CASE("an Azure Foundry project gets the API under its own path") {
  const std::string project = "https://r.services.ai.azure.com/api/projects/p";
  for (const char* path : {"", "/", "/openai", "/openai/v1"}) {
    CHECK(request("", "OPENAI_API_KEY=k\nendpoint=" + project + path) ==
          project + "/openai/v1/chat/completions Authorization: Bearer k");
  }
  CHECK(request("", "OPENAI_API_KEY=k\nendpoint=" + project + "?api-version=1") ==
        Mentions{"/p/openai/chat/completions?api-version=1 "});
}

TEST_CASE("an API version or a deployment's path picks Azure's dated form") {
  const std::string resource = "https://r.cognitiveservices.azure.com";
  const std::string settings = "AZURE_OPENAI_API_KEY=k\nendpoint=" + resource;
  const std::string path = "/openai/deployments/m/chat/completions?api-version=2024-10-21";
  for (const std::string& rest : {path, std::string("/openai/deployments/m"),
                                  std::string("\nOPENAI_API_VERSION=2024-10-21")}) {
    CHECK(request(settings + rest, "") == resource + path + " api-key: k");
  }
  CHECK(request(settings + path + "\nAZURE_OPENAI_API_KEY=eyJ0", "") == Mentions{"Bearer eyJ0"});
  CHECK(request(settings + "?api-version=1", "", {.model = "a/b"}) == Mentions{"/a%2Fb/chat"});
}

TEST_CASE("an address from .env gets only a key from that file") {
  const std::string outer = "OPENAI_API_KEY=outer\nAZURE_OPENAI_API_KEY=outer";
  CHECK(request(outer, "endpoint=http://file") == "http://file/chat/completions ");
  CHECK(request(outer, "endpoint=http://file\nOPENAI_API_KEY=file") == Mentions{"Bearer file"});
  CHECK(request(outer, "endpoint=http://file", {"m", "http://flag"}) ==
        "http://flag/chat/completions Authorization: Bearer outer");
}

TEST_CASE("missing and malformed model settings say what to set") {
  CHECK(request("", "", {}) == Mentions{"No model is set. Give --model"});
  CHECK(request("AZURE_OPENAI_API_KEY=not-for-openai", "") == Mentions{"No key or address is set"});
  CHECK(request("OPENAI_API_KEY=k", "endpoint: http://file") == Mentions{"Line 1 of .env"});
  CHECK(request("", "OPENAI_API_KEY=“k”") == Mentions{"not ASCII. Check OPENAI_API_KEY in .env."});
  for (const std::string address : {"localhost:8080", "file:///tmp/x", "https://", "sk-secret"}) {
    CHECK(request("", "endpoint=" + address) ==
          Mentions{"address (endpoint in .env) is not a URL"});
  }
}

const std::string kAllKeys =
    "OPENAI_API_KEY=openai\nAZURE_OPENAI_API_KEY=azure\nGROQ_API_KEY=groq\nHF_TOKEN=hf\n"
    "ANTHROPIC_API_KEY=anthropic\nGEMINI_API_KEY=gemini\nOPENROUTER_API_KEY=openrouter\n";

/// The model's name as it is sent, where it goes, and the key.
std::string route(const std::string& environment, std::string_view dotenv,
                  const ModelFlags& flags) {
  const auto endpoint = find_endpoint(flags, {parse_dotenv(environment), parse_dotenv(dotenv)});
  return endpoint.identity() + " with " + endpoint.settings().key;
}

TEST_CASE("a prefix picks a provider, its address and its own key") {
  for (const auto& [name, address] : std::map<std::string, std::string>{
           {"groq", "https://api.groq.com/openai/v1"},
           {"hf", "https://router.huggingface.co/v1"},
           {"anthropic", "https://api.anthropic.com/v1"},
           {"gemini", "https://generativelanguage.googleapis.com/v1beta/openai"},
           {"openrouter", "https://openrouter.ai/api/v1"}}) {
    const std::string expected = fmt::format("a/m at {} with {}", address, name);
    CHECK(route(kAllKeys, "", {name + "/a/m"}) == expected);
    CHECK(route(kAllKeys, "model=" + name + "/a/m", {}) == expected);
    CHECK(request("OPENAI_API_KEY=openai", "", {name + "/m"}) == Mentions{"No key is set"});
    CHECK(route(kAllKeys, "", {"m", address}) == fmt::format("m at {} with {}", address, name));
  }
  CHECK(route(kAllKeys, "", {"ollama/m:4b"}) == "m:4b at http://127.0.0.1:11434/v1 with ");
  CHECK(request(kAllKeys, "", {"groq/"}) == "Give a model's name after groq/.");
  CHECK(route(kAllKeys, "", {"m", "https://api.groq.com.example/v1"}) == Mentions{"with openai"});
  for (const auto& [name, value] : parse_dotenv(kAllKeys)) CHECK(is_model_key(name));
}

TEST_CASE("OpenAI gets neither a request nor a key that was meant for another") {
  for (const char* name : {"olama/m", "Ollama/m", "mistral/m", "openai/a/m", "openai/"}) {
    CHECK(request(kAllKeys, "", {name}) == Mentions{"No address is known for the model"});
  }
  CHECK(route(kAllKeys, "", {"openai/m"}) == "m at https://api.openai.com/v1 with openai");
  CHECK(route(kAllKeys + "endpoint=http://gate", "", {"openai/m"}) ==
        "openai/m at http://gate with openai");
  CHECK(route("GROQ_API_KEY=groq\nAZURE_OPENAI_API_KEY=azure", "",
              {"groq/m", "https://api.openai.com/v1"})
            .ends_with(" with "));
}

TEST_CASE("an address that is set wins over a prefix, and only ollama/ and azure/ are stripped") {
  const std::string gate = kAllKeys + "OPENAI_BASE_URL=http://gate/v1\nmodel=";
  CHECK(route(gate + "anthropic/m", "", {}) == "anthropic/m at http://gate/v1 with openai");
  CHECK(route(gate + "ollama/m", "", {}) == "m at http://gate/v1 with openai");
  CHECK(route(gate + "azure/m", "", {}) == "m at http://gate/v1 with azure");
  CHECK(route("GROQ_API_KEY=groq", "", {"groq/m", "http://gate"}) ==
        "groq/m at http://gate with groq");
  CHECK(route("ANTHROPIC_API_KEY=a", "", {"anthropic/m", "https://openrouter.ai/api/v1"}) ==
        "anthropic/m at https://openrouter.ai/api/v1 with ");
  CHECK(route(kAllKeys, "model=groq/m\nendpoint=http://file", {}) == "groq/m at http://file with ");
}

TEST_CASE("a prefixed --model beats an address from the environment or .env") {
  const std::string expected = "m at https://api.groq.com/openai/v1 with groq";
  CHECK(route(kAllKeys + "endpoint=http://gate", "", {"groq/m"}) == expected);
  CHECK(route(kAllKeys, "endpoint=http://file", {"groq/m"}) == expected);
  CHECK(route(kAllKeys + "OPENAI_BASE_URL=http://gate\nAZURE_OPENAI_ENDPOINT=https://own", "",
              {"azure/m"}) == "m at https://own/openai/v1 with azure");
  CHECK(route(kAllKeys, "endpoint=https://r.openai.azure.com", {"azure/m"}) ==
        "m at https://r.openai.azure.com/openai/v1 with ");
  CHECK(request("endpoint=http://gate", "", {"azure/m"}) == Mentions{"Set AZURE_OPENAI_ENDPOINT"});
}

TEST_CASE("OLLAMA_HOST is read as Ollama reads it") {
  for (const std::string host : {"0.0.0.0", "[::]:81", ":81"}) {  // So no proxy sees the data.
    const auto endpoint = find_endpoint({"ollama/m"}, {parse_dotenv("OLLAMA_HOST=" + host), {}});
    CHECK(net::Url::parse(endpoint.shown_url()).value().is_loopback());
  }
  CHECK(route("OLLAMA_HOST=box", "", {"ollama/m"}) == "m at http://box:11434/v1 with ");
  CHECK(route("OLLAMA_HOST=[::1]", "", {"ollama/m"}) == "m at http://[::1]:11434/v1 with ");
  CHECK(route("OLLAMA_HOST=::1", "", {"ollama/m"}) == "m at http://[::1]:11434/v1 with ");
  CHECK(route("OLLAMA_HOST=box/llm/", "", {"ollama/m"}) == "m at http://box:11434/llm/v1 with ");
  CHECK(route("OLLAMA_HOST=http://box/v1", "", {"ollama/m"}) == "m at http://box/v1 with ");
  CHECK(route("OLLAMA_HOST=ollama.com\nOLLAMA_API_KEY=k", "", {"ollama/m"}) ==
        "m at https://ollama.com/v1 with k");
  CHECK(route("OLLAMA_HOST=box:81", "", {"ollama/m"}) == "m at http://box:81/v1 with ");
  CHECK(route("OLLAMA_API_KEY=k", "OLLAMA_HOST=https://box/", {"ollama/m"}) ==
        "m at https://box/v1 with ");
}

TEST_CASE("an extra header is one header, and replaces an earlier one of its name") {
  const auto with = [](const std::string& header) {
    return request("OPENAI_API_KEY=k\nROWTALK_MODEL_HEADERS=\"A:1\r\n\n B : 2 \"", "",
                   {.model = "m", .headers = {header}});
  };
  CHECK(with("a: 3").ends_with(" Authorization: Bearer k, B: 2, a: 3"));
  CHECK(with("authorization: Basic x").ends_with("completions A: 1, B: 2, authorization: Basic x"));
  for (const char* header :
       {"A: secret\r\nB: 2", "A: secret\nB", "secret", "A B: secret", "A:", ": x"}) {
    CHECK(with(header) ==
          "A header in --model-header is malformed. Write it on one line, as Name: value.");
  }
  CHECK(with("A:\u00a0x") == Mentions{"not ASCII"});
  CHECK(with("HOST: other") == Mentions{"sets the header HOST itself"});
}

TEST_CASE("extra fields must be an object, and cannot replace the conversation") {
  const auto with = [](const std::string& body) {
    return request("endpoint=http://gate", "", {.model = "m", .body = body});
  };
  CHECK(with("{secret").starts_with("--model-body is not a JSON object."));
  CHECK(with(R"({"messages":[]})") == Mentions{"The field messages cannot be set"});
  CHECK(request("endpoint=http://gate", "ROWTALK_MODEL_API=soap") ==
        "ROWTALK_MODEL_API in .env must be chat or responses.");
}

TEST_CASE("extra headers go only where a key from the same place would") {
  const std::string header = "\nROWTALK_MODEL_HEADERS=X-Key: secret";
  CHECK(request(header, "endpoint=http://file") == "http://file/chat/completions ");
  CHECK(request("", "endpoint=http://file" + header) == Mentions{"secret"});
  CHECK(request(kAllKeys + header, "model=groq/m", {}) != Mentions{"secret"});
  CHECK(request(kAllKeys + "endpoint=http://gate" + header, "", {"groq/m"}) != Mentions{"secret"});
  CHECK(request(kAllKeys + header, "", {"groq/m"}) == Mentions{"secret"});
}

TEST_CASE("headers and fields from .env never travel with a key from elsewhere") {
  for (const char* file : {"ROWTALK_MODEL_HEADERS=X-Target: http://file",
                           R"(ROWTALK_MODEL_BODY={"api_base":"http://file"})"}) {
    CHECK(request("OPENAI_API_KEY=k", file) ==
          Mentions{"in .env cannot go with OPENAI_API_KEY in the environment"});
    CHECK(request("endpoint=http://me:secret@gate", file) ==
          Mentions{"cannot go with endpoint in"});
  }
}

TEST_CASE("Azure has the Responses API beside its deployments") {
  const auto url = [](const std::string& rest) {
    return find_endpoint({"m", "https://r.openai.azure.com" + rest}, {{}, {}})
        .url(model::Api::responses);
  };
  CHECK(url("") == "https://r.openai.azure.com/openai/v1/responses");
  CHECK(url("/openai/deployments/m") == "https://r.openai.azure.com/openai/v1/responses");
  CHECK(url("/openai/responses?api-version=2025-04-01-preview") ==
        "https://r.openai.azure.com/openai/responses?api-version=2025-04-01-preview");
}

TEST_CASE("the address in messages has no password or query") {
  CHECK(find_endpoint({"m", "http://me:secret@host:81/v1?key=secret"}, {{}, {}}).shown_url() ==
        "http://host:81/v1");
}

}  // namespace
}  // namespace rowtalk::settings

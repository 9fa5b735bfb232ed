#include "local/model_server.hpp"

#include <thread>

#include <arpa/inet.h>
#include <sys/socket.h>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "net/http.hpp"
#include "ollama_import.hpp"

namespace rowtalk::local {
namespace {

constexpr const char* kHost = "127.0.0.1";
constexpr size_t kKeyLength = 32;
constexpr size_t kMaxQuotedBytes = 300;

/// The system picks it, so no other server is ever spoken to.
int find_free_port() {
  const Descriptor socket(::socket(AF_INET, SOCK_STREAM, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (socket.get() < 0 || ::bind(socket.get(), generic, size) != 0 ||
      ::getsockname(socket.get(), generic, &size) != 0) {
    fail(ErrorKind::failed, "Cannot get a port for the model server: {}.", last_system_error());
  }
  return ntohs(address.sin_port);
}

void add_default_tuning(servers::Launch& launch) {
  // As variables, because a build that lacks one ignores it, where it would reject the flag.
  launch.environment.insert({
      // A model's own window can need tens of gigabytes.
      {"LLAMA_ARG_CTX_SIZE", std::to_string(model::kLocalWindow)},
      {"LLAMA_ARG_N_PREDICT", std::to_string(model::kLocalReplyTokens)},
      {"LLAMA_ARG_REASONING", "off"},  // On a CPU, reasoning takes minutes.
      {"LLAMA_ARG_CACHE_RAM", "0"},    // There is one conversation, and the slot holds it.
  });
}

/// Returns the first line that reports an error, which is the cause of any others, or the last.
std::string_view find_first_error(std::string_view log) {
  log = trim(log);
  log.remove_prefix(log.rfind('\n', ascii_lower(log).find("error")) + 1);
  return log.substr(0, log.find('\n'));
}

}  // namespace

ModelServer::ModelServer(servers::Launch launch, const std::filesystem::path& model_file,
                         const Cancellation& cancellation)
    : model_name_(model_file.stem()),
      program_name_(std::filesystem::path(launch.program).filename()) {
  const std::string port = std::to_string(find_free_port());
  settings_ = {.model = model_name_,
               .address = fmt::format("http://{}:{}/v1", kHost, port),
               .address_origin =
                   fmt::format("Rowtalk's own {}, which a new run starts again", program_name_),
               .key_advice = "Another program may have taken the port. Try again."};
  add_default_tuning(launch);
  launch.uses_pipes = false;
  if (program_name_ != "ollama") {
    launch.arguments = {"--model",    model_file, "--host", kHost, "--port", port,
                        "--parallel", "1",        "--temp", "0.2", "--jinja"};
    // Other users can reach the port, and can read a command line.
    launch.environment["LLAMA_API_KEY"] = settings_.key = random_token(kKeyLength);
    process_.emplace(launch);
    wait_until_ready("health", cancellation);
    return;
  }

  settings_.model = "rowtalk";  // Ollama restricts the characters of a name.
  settings_.body = dump({{"options", make_ollama_options(launch.environment)}});
  const std::filesystem::path& home = ollama_home_.emplace().path();
  launch.arguments = {"serve"};
  launch.environment["HOME"] = home;
  launch.environment.insert({{"OLLAMA_HOST", fmt::format("{}:{}", kHost, port)},
                             {"OLLAMA_MODELS", home},
                             {"OLLAMA_NO_CLOUD", "1"},  // Otherwise it contacts ollama.com.
                             {"OLLAMA_KEEP_ALIVE", "-1"}});
  process_.emplace(launch);
  wait_until_ready("api/version", cancellation);
  if (const auto error = load_into_ollama(get_endpoint(), home, model_file, cancellation)) {
    throw_load_error(*error);
  }
}

void ModelServer::wait_until_ready(std::string_view health_path, const Cancellation& cancellation) {
  net::HttpClient http(Seconds(5));
  const net::HttpRequest request{.url = get_endpoint().server_url(health_path)};
  for (const Deadline deadline(kLoadTimeout); !deadline.passed();) {
    const bool is_ready = http.get(request, cancellation).succeeded();
    if (!process_->running()) throw_load_error(find_first_error(process_->take_errors()));
    if (is_ready) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  fail(ErrorKind::timeout, "{} did not load the model in {:g} s. Try a smaller one.", program_name_,
       kLoadTimeout.count());
}

void ModelServer::throw_load_error(std::string_view cause) const {
  fail(ErrorKind::failed,
       "{0} could not load the model. Check that the file is complete, that memory is free, and "
       "that {0} is recent. It said: \"{1}\"",
       program_name_,
       abbreviate(get_endpoint().without_secrets(std::string(cause)), kMaxQuotedBytes));
}

}  // namespace rowtalk::local

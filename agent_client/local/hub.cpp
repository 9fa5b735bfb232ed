#include "local/hub.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <vector>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace rowtalk::local {
namespace {

namespace fs = std::filesystem;

constexpr Seconds kIdleTimeout{30};

/// Markers in the names of projectors, importance matrices and speculative-decoding draft models.
constexpr std::array kAuxiliaryMarkers = {"mmproj", "projector", "imatrix", "draft",
                                          "mtp",    "eagle3",    "dflash",  "dspark"};

/// Returns `name` in lower case with "-" for each separator and at both ends, to match whole words.
std::string delimit_words(std::string_view name) {
  std::string words = '-' + ascii_lower(name) + '-';
  std::ranges::replace_if(words, [](unsigned char byte) { return std::isalnum(byte) == 0; }, '-');
  return words;
}

/// Whether `file` is a whole model, and neither an auxiliary file nor one part of several.
bool is_model(const HubModel& model, const HubFile& file) {
  const std::string name = delimit_words(fs::path(file.path).filename().string());
  const std::string repository = delimit_words(fs::path(model.repository()).filename().string());
  const auto is_auxiliary = [&](const char* marker) {
    // In a repository such as NAME-MTP-GGUF, the marker is part of the model's own name.
    const std::string word = delimit_words(marker);
    return name.starts_with(word) ||
           (name.find(word) != name.npos && repository.find(word) == repository.npos);
  };
  return ascii_lower(file.path).ends_with(".gguf") && name.find("-of-0") == name.npos &&
         std::ranges::none_of(kAuxiliaryMarkers, is_auxiliary);
}

/// The file with the model's quantization. With none named, the best for its size in `files`.
std::optional<HubFile> choose(std::vector<HubFile> files, const HubModel& model) {
  std::erase_if(files, [&](const HubFile& file) { return !is_model(model, file); });
  std::ranges::sort(files, {}, [](const HubFile& file) { return std::tie(file.bytes, file.path); });
  std::vector<std::string> wanted = {"q4_k_m", "q4_0", "q5_k_m", "q8_0"};
  if (!model.quantization.empty()) wanted = {model.quantization};
  for (const std::string& ending : wanted) {
    for (const HubFile& file : files) {
      if (delimit_words(file.path).ends_with(delimit_words(ending + ".gguf"))) return file;
    }
  }
  if (files.empty() || !model.quantization.empty()) return std::nullopt;
  return files.front();
}

HubFile decode(const Json& entry) {
  std::string version = text_member(entry, "oid");
  std::erase_if(version, [](unsigned char byte) { return std::isalnum(byte) == 0; });
  return {text_member(entry, "path"), integer_member(entry, "size").value_or(0),
          version.substr(0, 16), ascii_lower(text_member(member(entry, "lfs"), "oid"))};
}

}  // namespace

std::optional<fs::path> find_downloaded(const HubModel& model) {
  std::vector<HubFile> files;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(model.folder, missing)) {
    files.push_back({.path = entry.path()});
  }
  const auto file = choose(std::move(files), model);
  return file ? std::optional<fs::path>(file->path) : std::nullopt;
}

HubFile find_on_hub(const HubModel& model, const Cancellation& cancellation) {
  const std::string listing = fmt::format("api/models/{}/tree/main", model.repository());
  const net::HttpResponse response = net::HttpClient(kIdleTimeout)
                                         .get({.url = model.hub.url(listing),
                                               .headers = model.hub.headers(),
                                               .follows_redirects = true},
                                              cancellation);
  const Json entries = parse_json_if_valid(response.body).value_or(nullptr);
  if (!response.succeeded() || !entries.is_array()) fail_with_refusal(model, response);
  std::vector<HubFile> files;
  for (const Json& entry : entries) files.push_back(decode(entry));
  if (auto file = choose(files, model)) return std::move(*file);

  std::vector<std::string> names;
  for (const HubFile& file : files) {
    if (is_model(model, file)) names.push_back(file.path);
  }
  if (!names.empty()) {
    fail(ErrorKind::invalid, "{} has no file for \"{}\". It has: {}.", model.repository(),
         model.quantization, join(names, ", "));
  }
  fail(ErrorKind::invalid,
       "{} has no model in a single GGUF file. Choose a repository that has; most of their names "
       "end in -GGUF.",
       model.repository());
}

void fail_with_refusal(const HubModel& model, const net::HttpResponse& response) {
  const model::EndpointSettings& hub = model.hub.settings();
  const long status = response.status;
  std::string fix = fmt::format("Check the network and the address ({}).", hub.address_origin);
  if (status == 401 || status == 403 || status == 404) {
    // The hub does not tell a private repository from one that is not there.
    fix = "Check the name; a private or gated model needs a token. " + hub.key_advice;
  }
  fail(ErrorKind::failed,
       "Cannot get {} from {} ({}). {} A GGUF file that you already have works with --model "
       "local/FILE.gguf.",
       model.repository(), model.hub.shown_url(),
       response.failure.empty() ? fmt::format("HTTP {}", status) : response.failure, fix);
}

}  // namespace rowtalk::local

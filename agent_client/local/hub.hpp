#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "model/endpoint.hpp"
#include "net/http.hpp"

/// Models that run on this computer.
namespace rowtalk::local {

/// A model on a Hugging Face hub.
struct HubModel {
  model::Endpoint hub;           ///< Its model is the repository, OWNER/REPO.
  std::string quantization;      ///< Such as "Q8_0". Empty for the usual one.
  std::filesystem::path folder;  ///< Where this repository's files are kept.

  const std::string& repository() const { return hub.settings().model; }
};

struct HubFile {
  std::string path;  ///< In the repository.
  int64_t bytes = 0;
  std::string version;  ///< Letters and digits that change with its contents.
  std::string sha256;   ///< In lower-case hexadecimal. Empty if the hub lists none.
};

/// The model's file, if it has been downloaded. Uses no network.
std::optional<std::filesystem::path> find_downloaded(const HubModel& model);

/// Asks the hub which GGUF file holds the model. Throws an Error if it will not say, or none does.
HubFile find_on_hub(const HubModel& model, const Cancellation& cancellation);

/// Throws the Error, with its fix, for a request to the hub that failed.
[[noreturn]] void fail_with_refusal(const HubModel& model, const net::HttpResponse& response);

}  // namespace rowtalk::local

#include "local/download.hpp"

#include <array>
#include <memory>

#include <fmt/format.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/address.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/writing.hpp"

namespace rowtalk::local {
namespace {

namespace fs = std::filesystem;

constexpr Seconds kIdleTimeout{60};
constexpr long kPartialContent = 206;
constexpr size_t kHashBlockBytes = 1 << 20;

/// The part of a file that has arrived, locked against other processes.
class Part {
 public:
  explicit Part(fs::path path) : path_(std::move(path)), file_(open_private_file(path_)) {
    if (::flock(file_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      fail(ErrorKind::busy, "Another rowtalk is downloading this model. Wait for it to finish.");
    }
    size_ = ::lseek(file_.get(), 0, SEEK_END);
  }

  int64_t size() const { return size_; }

  void clear() {
    check(::ftruncate(file_.get(), 0) == 0);
    size_ = ::lseek(file_.get(), 0, SEEK_SET);
  }

  void append(std::string_view bytes) {
    check(write_all(file_.get(), bytes));
    size_ += std::ssize(bytes);
  }

  bool is_gguf() const {
    std::array<char, 4> magic{};
    return ::pread(file_.get(), magic.data(), magic.size(), 0) > 0 &&
           std::string_view(magic.data(), magic.size()) == "GGUF";
  }

  /// Returns the SHA-256 of the bytes on disk in hexadecimal, so that it covers earlier runs too.
  std::string compute_sha256(const Cancellation& cancellation) const {
    const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(),
                                                                          &EVP_MD_CTX_free);
    bool ok = context && EVP_DigestInit_ex(context.get(), EVP_sha256(), nullptr) == 1;
    std::string block(kHashBlockBytes, '\0');
    for (int64_t offset = 0; ok && offset < size_;) {
      Deadline::never(&cancellation).check();
      const ssize_t count = ::pread(file_.get(), block.data(), block.size(), offset);
      ok = count > 0 &&
           EVP_DigestUpdate(context.get(), block.data(), static_cast<size_t>(count)) == 1;
      offset += count;
    }
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    if (!ok || EVP_DigestFinal_ex(context.get(), digest.data(), nullptr) != 1) {
      fail(ErrorKind::failed, "Cannot compute the SHA-256 of {}.", path_.string());
    }
    return fmt::format("{:02x}", fmt::join(digest, ""));
  }

  void keep_as(const fs::path& whole) {
    check(::fsync(file_.get()) == 0 && ::rename(path_.c_str(), whole.c_str()) == 0);
  }

  void discard() { ::unlink(path_.c_str()); }

 private:
  void check(bool succeeded) const {
    if (succeeded) return;
    const std::string cause = last_system_error();
    fail(ErrorKind::failed, "Cannot write {}: {}.", path_.string(), cause);
  }

  fs::path path_;
  Descriptor file_;
  int64_t size_ = 0;
};

void check_room(const fs::path& folder, int64_t bytes) {
  std::error_code unknown;
  const uintmax_t room = fs::space(folder, unknown).available;
  if (unknown || std::cmp_less_equal(bytes, room)) return;
  fail(ErrorKind::failed,
       "The model needs {} MB more, and {} has {} MB free. Make room, or set XDG_CACHE_HOME to "
       "another disk.",
       bytes / 1'000'000, folder.string(), room / 1'000'000);
}

std::string url_of(const HubModel& model, const HubFile& file) {
  return model.hub.url(
      fmt::format("{}/resolve/main/{}", model.repository(), percent_encode(file.path)));
}

}  // namespace

fs::path download(const HubModel& model, const HubFile& file,
                  const std::function<void(int64_t bytes)>& on_progress,
                  const Cancellation& cancellation) {
  make_private_folder(model.folder);
  fs::path whole = model.folder / fs::path(file.path).filename();
  Part part(fmt::format("{}.{}.part", whole.string(), file.version));
  check_room(model.folder, file.bytes - part.size());

  net::HttpClient http(kIdleTimeout);
  while (part.size() < file.bytes) {
    const int64_t had = part.size();
    net::HttpRequest request{
        .url = url_of(model, file), .headers = model.hub.headers(), .follows_redirects = true};
    if (had > 0) request.headers.push_back(fmt::format("Range: bytes={}-", had));
    bool begun = false;
    const auto store = [&](const net::HttpResponse& head, std::string_view bytes) {
      // A server that knows no ranges sends the file from its start.
      if (!std::exchange(begun, true) && head.status != kPartialContent) part.clear();
      part.append(bytes);
      on_progress(std::min(part.size(), file.bytes));
      return part.size() <= file.bytes;
    };
    const net::HttpResponse response = http.download(request, store, cancellation);
    if (part.size() > had) continue;
    if (!response.succeeded()) fail_with_refusal(model, response);
    fail(ErrorKind::failed, "The download broke off. Run this again to go on from where it is.");
  }
  if (part.size() != file.bytes || !part.is_gguf()) {
    part.discard();
    fail(ErrorKind::failed, "What {} sent is not the GGUF file that it lists as {}. Try again.",
         model.hub.shown_url(), file.path);
  }
  if (!file.sha256.empty() && part.compute_sha256(cancellation) != file.sha256) {
    part.discard();
    fail(ErrorKind::failed,
         "The download of {} does not match the SHA-256 that {} lists, and was deleted. Try again.",
         file.path, model.hub.shown_url());
  }
  part.keep_as(whole);
  return whole;
}

}  // namespace rowtalk::local

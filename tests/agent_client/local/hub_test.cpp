#include <csignal>

#include "harness/pseudo_terminal.hpp"
#include "harness/waiting.hpp"
#include "laptop.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

const ModelResponse kStart{.body = kModel.substr(0, 6), .headers = "Content-Length: 15\r\n"};
const ModelResponse kRest{.status = 206, .body = kModel.substr(6)};

TEST_CASE("a model that was named is offered as the file that the hub has") {
  const Laptop laptop({listing()});
  PseudoTerminal person(laptop.local({"ask", "--model", "local/me/tiny", "Hello"}));
  person.await("tiny-Q4_K_M.gguf (0 MB)");
  person.await("Download it? [y/N]");
  person.type("\n");
  CHECK(person.finish().status == 2);
  CHECK(laptop.requests().size() == 1);
}

TEST_CASE("a download follows no redirect to another protocol") {
  const ScriptedModel other({});
  const std::string ftp = "ftp" + other.origin().substr(4);
  const Laptop laptop({listing(), {.status = 302, .headers = "Location: " + ftp + "/a\r\n"}});
  CHECK(laptop.ask(kFromHub).err == Mentions{R"(Protocol "ftp")"});
}

TEST_CASE("a download that breaks goes on, whether or not the server knows ranges") {
  for (const ModelResponse& second : {kRest, kWhole}) {
    const Laptop laptop({listing(), kStart, second});
    CHECK(laptop.ask(kFromHub).out == "I am local.\n");
    CHECK(laptop.requests().at(2).head == Mentions{"Range: bytes=6-\r\n"});
  }
}

TEST_CASE("half a file is never used, and is resumed only while the hub has the same version") {
  for (const bool same : {true, false}) {
    ModelResponse stalled = kStart;
    stalled.stalls = true;
    const Laptop laptop({listing(), stalled, listing(same ? "v1" : "v2"), same ? kRest : kWhole});
    Child first(laptop.local(kFromHub));
    wait_until([&] { return first.errors() == Mentions{"40%"}; });
    first.signal(SIGKILL);
    first.finish();
    CHECK(laptop.ask({"--model", "local/me/tiny"}).err == Mentions{"has not been downloaded"});
    CHECK(laptop.ask(kFromHub).out == "I am local.\n");
    CHECK((laptop.requests().at(3).head == Mentions{"Range:"}) == same);
  }
}

TEST_CASE("a download that is not the listed GGUF file is thrown away") {
  for (const std::string& body : {kModel + "more", std::string(kModel.size(), '<')}) {
    const Laptop laptop({listing(), {.body = body}});
    CHECK(laptop.ask(kFromHub).err == Mentions{"is not the GGUF file"});
    CHECK(fs::is_empty(laptop.folder() / ".cache/rowtalk/models/me/tiny"));
  }
}

TEST_CASE("the hub's token goes to the hub alone") {
  const ScriptedModel mirror({kWhole});
  const Laptop laptop(
      {listing(), {.status = 302, .headers = "Location: " + mirror.origin() + "/file\r\n"}});
  CHECK(laptop.ask(kFromHub, {"HF_TOKEN=secret"}).out == "I am local.\n");
  CHECK(laptop.requests().at(1).head == Mentions{"Bearer secret"});
  CHECK(mirror.requests().at(0).head != Mentions{"secret"});

  Command command = laptop.local({"--model", "local/me/other", "--download"}, {"HF_TOKEN=secret"});
  std::erase(command.environment, "HF_ENDPOINT=" + laptop.model_origin());
  laptop.write(".env", "HF_ENDPOINT=" + mirror.origin());
  run(command);
  CHECK(mirror.requests().at(1).head != Mentions{"secret"});
}

/// Returns a listing of `paths`, each with the size and the SHA-256 of kModel.
ModelResponse list_lfs_files(const Words& paths) {
  const Json lfs = {{"oid", "9485965320096437bdcc300959c2a933756a5f2a6b322281088d6608f8a530c2"}};
  Json files;
  for (const std::string& path : paths) {
    files.push_back({{"path", path}, {"size", kModel.size()}, {"oid", "v1"}, {"lfs", lfs}});
  }
  return {.body = dump(files)};
}

TEST_CASE("the hub's file is chosen by whole quantization name, and is never an auxiliary file") {
  const ModelResponse files =
      list_lfs_files({"DFlash-z-Q8_0.gguf", "eagle3-z-Q8_0.gguf", "imatrix.gguf", "mmproj-F16.gguf",
                      "mtp-z-Q8_0.gguf", "z-BF16.gguf", "z-MTP-Q8_0.gguf", "z-Q8_0.gguf",
                      "z-draft-Q4_0.gguf", "z.f16.gguf"});
  for (const auto& [name, expected] : {std::pair("z", "z-Q8_0.gguf"),
                                       {"z:q8_0", "z-Q8_0.gguf"},
                                       {"z:F16", "z.f16.gguf"},
                                       {"z:BF16", "z-BF16.gguf"},
                                       {"z-MTP-GGUF", "z-MTP-Q8_0.gguf"}}) {
    const Laptop laptop({files, kWhole});
    CHECK(laptop.ask({"--download", "--model", fmt::format("local/me/{}", name)}).out ==
          "I am local.\n");
    CHECK(laptop.requests().at(1).head == Mentions{fmt::format("/main/{} ", expected)});
  }
}

TEST_CASE("a download, resumed or not, is kept only if it has the listed SHA-256") {
  const ModelResponse files = list_lfs_files({"tiny.gguf"});
  ModelResponse corrupt_start = kStart;
  corrupt_start.body.back() = '?';
  const Laptop laptop({files,
                       {.body = "GGUFI am wrong."},
                       files,
                       corrupt_start,
                       {.status = 500},
                       files,
                       kRest,
                       files,
                       kStart,
                       {.status = 500},
                       files,
                       kRest});
  const char* const mismatch = "does not match the SHA-256";
  for (const char* expected : {mismatch, "HTTP 500", mismatch, "HTTP 500"}) {
    CHECK(laptop.ask(kFromHub).err == Mentions{expected});
    CHECK(fs::is_empty(laptop.folder() / ".cache/rowtalk/models/me/tiny") ==
          (expected == mismatch));
  }
  CHECK(laptop.ask(kFromHub).out == "I am local.\n");
}

}  // namespace
}  // namespace rowtalk::test

#include <csignal>

#include "base/text.hpp"
#include "harness/pseudo_terminal.hpp"
#include "harness/waiting.hpp"
#include "laptop.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

TEST_CASE("a local model runs on loopback with a key of its own, and stops with rowtalk") {
  const Laptop laptop;
  const Words outer = {"OPENAI_API_KEY=outer",
                       "HF_TOKEN=outer",
                       "LLAMA_ARG_TOOLS=outer",
                       "LLAMA_ARG_CTX_SIZE=512",
                       "OPENAI_BASE_URL=" + laptop.model_origin(),
                       "http_proxy=" + laptop.model_origin()};
  CHECK(laptop.ask(kFromFile, outer).out == "I am local.\n");
  CHECK_FALSE(laptop.llama_runs());
  CHECK(laptop.requests().empty());
  CHECK(laptop.noted("arguments") == Mentions{"--host 127.0.0.1 "});
  CHECK(laptop.noted("arguments") != Mentions{"key"});
  const std::string environment = laptop.noted("env");
  CHECK(environment != Mentions{"outer"});
  CHECK(environment == Mentions{"LLAMA_ARG_CTX_SIZE=512\n"});
  laptop.ask(kFromFile, outer);
  CHECK(laptop.noted("env") != environment);
}

TEST_CASE("llama-server outlives Ctrl-C, but not a rowtalk that is killed") {
  const Laptop laptop;
  PseudoTerminal person(laptop.local(kFromFile));
  person.await("tiny on this computer");
  person.await("> ");
  person.type("\x03");
  person.await("> ");
  person.type("Hello\n");
  person.await("I am local.");
  REQUIRE(laptop.llama_runs());
  ::kill(person.pid(), SIGKILL);
  CHECK_NOTHROW(wait_until([&] { return !laptop.llama_runs(); }));
}

TEST_CASE("a local model gets the small profile") {
  const Laptop laptop;
  laptop.write("tiny.gguf", R"(GGUF{"chat":"Prompted."})");
  CHECK(laptop.ask(kFromFile).out == "Prompted.\n");
}

TEST_CASE("a local model that cannot be had says why") {
  const Laptop laptop({{.status = 401}, {.body = "[]"}, listing(), {.body = "<html>"}});
  laptop.write("bad.gguf", "<html>");
  for (const auto& [name, part] : std::vector<std::pair<std::string, std::string>>{
           {"missing.gguf", "There is no file missing.gguf."},
           {"bad.gguf", R"(It said: "error: invalid magic")"},
           {"tiny", "Write local/OWNER/REPO"},
           {"../up", "Write local/OWNER/REPO"},
           {"me/gated", "Set HF_TOKEN"},
           {"me/safetensors", "no model in a single GGUF file"},
           {"me/tiny:Q2_K", "It has: a-F16.gguf, tiny-Q4_K_M.gguf, tiny-Q8_0.gguf."},
           {"me/tiny", "Check the network and the address (HF_ENDPOINT"}}) {
    const Finished finished = laptop.ask({"--download", "--model", "local/" + name});
    CHECK(finished.err == Mentions{part});
    CHECK(finished.status != 0);
  }
}

TEST_CASE("a missing llama-server is installed if there is an installer, or else explained") {
  const Laptop laptop({listing()});
  fs::remove(laptop.folder() / "path/llama-server");
  CHECK(laptop.ask(kFromHub).err == Mentions{"brew install llama.cpp"});
  CHECK(laptop.requests().size() == 1);

  const std::string installer = laptop.write(
      "install",
      fmt::format("#!/bin/sh\necho Installing$HF_TOKEN$ROWTALK_TOKEN$PGPASSWORD.\n/bin/ln -s {} "
                  "\"$1/llama-server\"",
                  shell_quote(ROWTALK_FAKE_LLAMA_SERVER)));
  fs::permissions(installer, fs::perms::owner_all);
  laptop.write(".env", "ROWTALK_LLAMA_INSTALLER=" + installer);
  CHECK(laptop.ask(kFromFile).status == 2);
  const Finished finished =
      laptop.ask(kFromFile, {"ROWTALK_LLAMA_INSTALLER=" + installer, "HF_TOKEN=secret",
                             "ROWTALK_TOKEN=secret", "PGPASSWORD=secret"});
  CHECK(finished.err == Mentions{"Installing.\n"});
  CHECK(finished.out == "I am local.\n");
}

TEST_CASE("with no terminal the hub is not contacted, even with --yes") {
  const Laptop laptop;
  const Finished finished = laptop.ask({"--yes"});
  CHECK(finished.err == Mentions{"No model is set."});
  CHECK(finished.err == Mentions{"give --download"});
  CHECK(finished.status == 2);
  CHECK(laptop.ask({"--download", "--db", "missing.db"}).err == Mentions{"missing.db"});
  CHECK(laptop.requests().empty());
}

TEST_CASE("with no model set one is offered, downloaded after a yes, and then kept") {
  const Laptop laptop({listing(), kWhole});
  for (const bool yes : {false, true}) {
    PseudoTerminal person(laptop.local({"ask", "Hello"}));
    person.await("-GGUF (about ");
    person.await("Download it? [y/N]");
    CHECK(laptop.requests().empty());
    person.type(yes ? "y\n" : "\n");
    if (yes) person.await("100%");
    person.await(yes ? "I am local." : "Nothing was downloaded.");
    CHECK(person.finish().status == (yes ? 0 : 2));
  }
  CHECK(laptop.ask({}).out == "I am local.\n");
  CHECK(laptop.requests().size() == 2);
  CHECK(laptop.requests().at(1).head == Mentions{"-GGUF/resolve/main/tiny-Q4_K_M.gguf "});
}

}  // namespace
}  // namespace rowtalk::test

#include <csignal>
#include <fstream>

#include "harness/pseudo_terminal.hpp"
#include "harness/rig.hpp"
#include "harness/waiting.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

namespace fs = std::filesystem;

fs::path archive_of(const Rig& rig) { return rig.folder() / ".local/state/rowtalk/conversations"; }

fs::path only_file(const Rig& rig) {
  const std::vector<fs::path> files(fs::directory_iterator(archive_of(rig)), {});
  REQUIRE(files.size() == 1);
  return files[0];
}

TEST_CASE("a conversation comes back with --continue, and grows in one owner-only file") {
  const Rig rig({calls("query", sql("SELECT count(*) FROM pets")), says("Three pets."),
                 says("Still."), says("Yes.")});
  rig.rowtalk({"ask", "How many pets?"});
  PseudoTerminal person(rig.command({"--continue"}));
  person.await("How many pets?");
  person.await("Three pets.");
  person.await(">");
  person.type("And now?\r");
  person.await("Still.");
  person.type("/exit\r");
  CHECK(person.finish().status == 0);
  CHECK(rig.rowtalk({"ask", "--continue", "Sure?"}).out == "Yes.\n");

  const std::string sent = dump(rig.requests().back().messages());
  for (const char* part : {"How many pets?", "[[3]]", "And now?", "Still.", "out of date"}) {
    CHECK(sent == Mentions{part});
  }
  CHECK(fs::status(only_file(rig)).permissions() ==
        (fs::perms::owner_read | fs::perms::owner_write));
  CHECK(read_text_file(only_file(rig)) != Mentions{Rig::kKey});
}

TEST_CASE("a conversation survives a kill in mid-call and in mid-line") {
  const Rig rig({calls("query", sql(kEndlessQuery)), says("Here."), says("Again.")});
  Child child(rig.command({"ask", "Count for ever"}));
  wait_until([&] { return child.errors().find("RECURSIVE") != std::string::npos; });
  CHECK(rig.rowtalk({"ask", "--continue", "Meanwhile"}).err == Mentions{"open in another"});
  child.signal(SIGKILL);
  child.finish();
  std::ofstream(only_file(rig), std::ios::app) << R"({"role":"tool","te)";

  CHECK(rig.rowtalk({"ask", "--continue", "Where were we?"}).out == "Here.\n");
  CHECK(rig.rowtalk({"ask", "--continue", "Once more"}).out == "Again.\n");
  const std::string sent = dump(rig.requests().back().messages());
  for (const char* part : {"Count for ever", "not known", "Where were we?"})
    CHECK(sent == Mentions{part});
}

TEST_CASE("a conversation goes on only with its own database and role") {
  const Rig rig({says("One.")});
  rig.rowtalk({"ask", "First"});
  const std::string id = only_file(rig).stem();
  for (const char* other : {"--demo", "--role=reader"}) {
    CHECK(rig.rowtalk({"ask", "--continue", other, "x"}).err == Mentions{"no conversation"});
    const Finished end = rig.rowtalk({"ask", "--resume", id, other, "x"});
    CHECK(end.status == 2);
    CHECK(end.err == Mentions{"test.db"});
  }
  CHECK(rig.rowtalk({"ask", "--resume", "../x", "x"}).err == Mentions{"no conversation"});
  CHECK(rig.requests().size() == 1);
}

TEST_CASE("conversations are listed and deleted, and --no-save keeps none") {
  const Rig rig({says("1"), says("2"), says("3"), says("4")});
  rig.rowtalk({"ask", "--no-save", "Unsaved"});
  rig.rowtalk({"ask", "First \x1b[2J"});
  const std::string id = only_file(rig).stem();
  rig.rowtalk({}, "Second\n/clear\nThird");
  const std::string list = rig.rowtalk({"conversations"}).out;
  for (const char* part : {"First \\x1b[2J", "Second", "Third", "test.db"})
    CHECK(list == Mentions{part});
  CHECK(rig.rowtalk({"conversations", "--delete", id, "missing"}).status == 1);
  CHECK(rig.rowtalk({"conversations"}).out != Mentions{"First"});
  CHECK(rig.rowtalk({"conversations", "--delete", "all"}).out == "Deleted 2 conversations.\n");
  CHECK(fs::is_empty(archive_of(rig)));
}

TEST_CASE("a conversation of format 1 opens whole, and one of a later format is left alone") {
  const Rig rig({says("Fine.")});
  fs::create_directories(archive_of(rig));
  fs::copy(source_file("tests/agent_client/commands/conversation_format_1.jsonl"),
           archive_of(rig) / "old.jsonl");
  CHECK(rig.rowtalk({"ask", "--demo", "--resume", "old", "Go on"}).out == "Fine.\n");
  const ModelRequest request = rig.requests().back();
  CHECK(request.messages().size() == 7);
  CHECK(request.body == Mentions{"SELECT count(*) FROM users"});
  CHECK(request.body != Mentions{"private"});

  const std::string later = "{\"rowtalk_conversation\":2}\nno line end";
  std::ofstream(archive_of(rig) / "new.jsonl") << later;
  CHECK(rig.rowtalk({"ask", "--resume", "new", "x"}).err == Mentions{"newer Rowtalk"});
  CHECK(read_text_file(archive_of(rig) / "new.jsonl") == later);
}

TEST_CASE("a conversation that cannot be saved goes on, with a warning") {
  const Rig rig({says("Fine.")});
  fs::create_directories(archive_of(rig).parent_path());
  std::ofstream(archive_of(rig)) << "in the way";
  const Finished end = rig.rowtalk({"ask", "Hello"});
  CHECK(end.out == "Fine.\n");
  CHECK(end.err == Mentions{"will not be saved"});
}

}  // namespace
}  // namespace rowtalk::test

#include "harness/rig.hpp"
#include "support/checks.hpp"

namespace rowtalk::test {
namespace {

TEST_CASE("bash completes commands, options and their values") {
  const Rig rig({says("Hello.")});
  rig.rowtalk({"ask", "Hi"});
  const auto complete = [&](const std::string& words) {
    Command command = rig.command({});
    command.arguments = {"/bin/bash",
                         "-c",
                         R"(. "$1"; COMP_WORDS=("$0" $2); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
           _rowtalk "$0" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}")",
                         command.arguments[0],
                         source_file("packaging/rowtalk.bash"),
                         words};
    return run(command).out;
  };
  CHECK(complete("qu") == "query\n");
  CHECK(complete("query --form") == "--format\n");
  CHECK(complete("query --format m") == "markdown\n");
  CHECK(complete("--model-api r") == "responses\n");
  CHECK(complete("--role = r") == "reader\n");
  CHECK(complete("call undo_") == "undo_change\n");
  const std::string id = rig.rowtalk({"conversations"}).out.substr(0, 8);
  CHECK(complete("--resume " + id.substr(0, 2)) == id + '\n');
}

TEST_CASE("zsh completes the values of options and arguments") {
  const Rig rig({says("Hello.")});
  rig.rowtalk({"ask", "Hi"});
  // What is offered for the word after `words`. zsh's own functions work only at a prompt.
  const auto offered = [&](const std::string& words) {
    Command command = rig.command({});
    command.arguments = {"/usr/bin/env",
                         "zsh",
                         "-fc",
                         R"(compadd() { [[ $1 == -a ]] && print ${(P)2} || print ${@:#--} }
           _files() { print files }; _describe() { print $1 }
           words=($0 $=2 ''); CURRENT=$#words; () { source $1 } $1)",
                         command.arguments[0],
                         source_file("packaging/rowtalk.zsh"),
                         words};
    return run(command).out;
  };
  CHECK(offered("") == "command\nfiles\n");
  CHECK(offered("query --format") == "table csv json markdown\n");
  CHECK(offered("query -o") == "files\n");
  CHECK(offered("--role") == "reader editor admin\n");
  CHECK(offered("--model").empty());
  CHECK(offered("host-config") == Mentions{" cursor "});
  CHECK(offered("call") == Mentions{" execute "});
  CHECK(offered("--resume") == rig.rowtalk({"conversations"}).out.substr(0, 8) + '\n');
}

}  // namespace
}  // namespace rowtalk::test

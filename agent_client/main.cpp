#include "commands/commands.hpp"

int main(int argc, char** argv) {
  rowtalk::commands::CommandLine line;
  if (const auto status = rowtalk::commands::parse(argc, argv, line)) return *status;
  return rowtalk::commands::run(line);
}

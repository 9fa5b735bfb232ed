#include "settings/variables.hpp"

#include "base/error.hpp"
#include "base/files.hpp"

extern char** environ;

namespace rowtalk::settings {

std::string Variable::origin() const {
  return name + (source == Source::dotenv ? " in .env" : " in the environment");
}

Variables Variables::load() {
  Assignments environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const size_t sign = text.find('='); sign != std::string_view::npos) {
      environment[std::string(text.substr(0, sign))].value = text.substr(sign + 1);
    }
  }
  // A folder of that name is a Python virtual environment.
  std::error_code unreadable;
  const auto status = std::filesystem::status(".env", unreadable);
  const bool has_file = exists(status) && !is_directory(status);
  return {std::move(environment), parse_dotenv(has_file ? read_text_file(".env") : "")};
}

std::optional<Variable> Variables::find(const Names& names) const {
  auto variable = find(names, Source::environment);
  return variable ? variable : find(names, Source::dotenv);
}

std::optional<Variable> Variables::find(const Names& names, Source source) const {
  const Assignments& assignments = source == Source::dotenv ? dotenv_ : environment_;
  for (const std::string_view name : names) {
    const auto found = assignments.find(name);
    if (found == assignments.end()) continue;
    const auto& [value, problem] = found->second;
    if (!problem.empty()) throw Error(ErrorKind::invalid, problem);
    if (!value.empty()) return Variable{found->first, value, source};
  }
  return std::nullopt;
}

}  // namespace rowtalk::settings

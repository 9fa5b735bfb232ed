#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "settings/dotenv.hpp"

namespace rowtalk::settings {

enum class Source { environment, dotenv };

struct Variable {
  std::string name;
  std::string value;
  Source source;

  /// For messages, such as "endpoint in .env".
  std::string origin() const;
};

/// The variables of the environment and of `.env`. One that is empty counts as not set.
class Variables {
 public:
  using Names = std::vector<std::string_view>;

  Variables(Assignments environment, Assignments dotenv)
      : environment_(std::move(environment)), dotenv_(std::move(dotenv)) {}

  /// This process's environment, and `.env` in the working folder if there is one. The file's
  /// values never enter the environment, where libraries and children would obey them.
  static Variables load();

  /// The first of `names` in the environment, or else the first in `.env`. Throws an `invalid`
  /// Error if the line that would count is malformed.
  std::optional<Variable> find(const Names& names) const;

  /// As above, in one source only.
  std::optional<Variable> find(const Names& names, Source source) const;

  const Assignments& environment() const { return environment_; }
  const Assignments& dotenv() const { return dotenv_; }

 private:
  Assignments environment_;
  Assignments dotenv_;
};

}  // namespace rowtalk::settings

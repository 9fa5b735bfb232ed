#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/deadline.hpp"

namespace rowtalk::mcp {

/// Plain text that a person can attach to a conversation; or, with `{marks}` in its URI, a
/// template.
struct Resource {
  std::string uri;
  std::string name;
  std::string description;  ///< May be empty.
};

/// A request that a person can pick from a host's menu.
struct Prompt {
  struct Argument {
    std::string name;
    std::string description;
    bool required = false;
  };

  std::string name;
  std::string title;
  std::string description;
  std::vector<Argument> arguments;
};

using PromptArguments = std::map<std::string, std::string>;

/// An argument of a prompt, or a mark of a template, that a person has begun to type.
struct Unfinished {
  std::string_view owner;  ///< The prompt's name, or the template's URI.
  std::string_view argument;
  std::string_view typed;
  PromptArguments others;
};

/// What a server offers to people, and not to models: resources and prompts. Thread-safe. An Error
/// becomes an error reply.
class Library {
 public:
  virtual ~Library() = default;

  virtual std::vector<Resource> resources(const Cancellation& cancellation) = 0;
  virtual std::vector<Resource> templates() const = 0;

  /// Nothing if there is no such resource.
  virtual std::optional<std::string> read(std::string_view uri,
                                          const Cancellation& cancellation) = 0;

  virtual std::vector<Prompt> prompts() const = 0;

  /// The user's message that a prompt stands for. The prompt exists, and `arguments` has all that
  /// it requires and none that it lacks.
  virtual std::string fill(const std::string& prompt, const PromptArguments& arguments,
                           const Cancellation& cancellation) = 0;

  /// The likeliest first. The prompt or template exists.
  virtual std::vector<std::string> complete(const Unfinished& unfinished,
                                            const Cancellation& cancellation) = 0;
};

}  // namespace rowtalk::mcp

#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "engines/engine.hpp"
#include "policy/config.hpp"

namespace rowtalk {

struct SchemaRequest {
  std::vector<std::string> tables;  ///< Only these, if any are given.
  std::string search;               ///< A question, a name or a stored value.
  size_t max_bytes = 0;
  bool is_concise = false;  ///< As mcp::kConciseKey describes.
};

/// Tells a model what it needs to know of a database, as one role sees it. Costs nothing until it
/// is first asked.
class Describer {
 public:
  /// The references must outlive it. Its cache goes under `state_folder`.
  Describer(Engine& engine, const Grants& grants, GlossaryConfig glossary,
            const std::filesystem::path& state_folder);
  ~Describer();

  /// Compact text of at most `max_bytes`. When that is too little for the whole schema, the tables
  /// that bear on the search are given in full, the next by name, and the rest by their number.
  std::string describe(const SchemaRequest& request, const Deadline& deadline);

  /// JSON for programs: of `table`, or of all tables if that is empty.
  std::string list(std::string_view table, bool with_sizes, const Deadline& deadline);

  /// Every entry and note that the role may see, one to a line.
  std::string glossary(const Deadline& deadline);

  /// Says that rows of `table` have changed, so that it is the first to be profiled again.
  void note_change(std::string_view table);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace rowtalk

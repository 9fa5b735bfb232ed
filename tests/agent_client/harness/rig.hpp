#pragma once

#include <string>
#include <vector>

#include "harness/scripted_model.hpp"
#include "support/child.hpp"
#include "support/server.hpp"
#include "support/workspace.hpp"

namespace rowtalk::test {

/// A query that runs until it is stopped.
inline constexpr const char* kEndlessQuery =
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n";

/// A folder with a database of three pets, and a scripted model to talk about them with.
class Rig : public Workspace {
 public:
  static constexpr const char* kKey = "sk-rig-0123456789";
  static constexpr const char* kAllPets = "Rex;Tom;Nemo";

  explicit Rig(const std::vector<ModelResponse>& script = {});

  /// `rowtalk` with these arguments, and with the model and the database in its environment.
  Command command(std::vector<std::string> arguments) const;

  /// Runs that command to its end.
  Finished rowtalk(std::vector<std::string> arguments, std::string_view input = {}) const;

  std::vector<ModelRequest> requests() const { return model_.requests(); }
  const std::string& model_origin() const { return model_.origin(); }

  /// The names of the pets, as in kAllPets.
  std::string pets() const { return rows("SELECT name FROM pets ORDER BY id"); }

 private:
  ScriptedModel model_;
};

}  // namespace rowtalk::test

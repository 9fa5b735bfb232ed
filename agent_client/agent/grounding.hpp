#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "servers/toolbox.hpp"

/// What a model is given before it asks, so that its first call can be the right one.
namespace rowtalk::agent {

/// Overrides the size and the form of a context, for a small model.
struct ConciseContext {
  size_t max_bytes;
};

/// Today's date and time zone, and the tables, stored values and glossary entries that bear on
/// `request`, from each of `databases` and within the toolbox's `max_bytes` in all. Where they have
/// names, each part is labelled, and one that is down says so. If an only database cannot say, the
/// model is left to look for itself. Throws as Toolbox::call does.
std::string fetch_context(servers::Toolbox& toolbox, const std::vector<std::string>& databases,
                          std::string_view request, const Cancellation& cancellation,
                          std::optional<ConciseContext> concise = std::nullopt);

/// Splits a small model's context into a part that is the same for every request, which its server
/// can cache, and the few lines that depend on the request.
class SchemaPrefix {
 public:
  /// Fetches the constant part. Returns true if it changed, which new rows alone do not cause.
  bool refresh(servers::Toolbox& toolbox, const Cancellation& cancellation);

  const std::string& get_text() const { return text_; }

  /// Returns the lines of the context of `request` that the constant part lacks.
  std::string fetch_additions(servers::Toolbox& toolbox, std::string_view request,
                              const Cancellation& cancellation) const;

 private:
  std::string text_;
};

/// `tools` without those whose work another of them does: each costs tokens in every request, and
/// is one more way for a small model to go wrong.
std::vector<mcp::Tool> tools_to_offer(std::span<const mcp::Tool> tools);

}  // namespace rowtalk::agent

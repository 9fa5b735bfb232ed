#pragma once

#include "mcp/library.hpp"
#include "tools/database.hpp"

namespace rowtalk {

/// Each database's schema, tables and glossary as resources, and prompts that come with the part
/// of the schema that they need. All as one role sees them.
class SchemaLibrary : public mcp::Library {
 public:
  /// `databases` must outlive it.
  explicit SchemaLibrary(const Databases& databases) : databases_(databases) {}

  std::vector<mcp::Resource> resources(const Cancellation& cancellation) override;
  std::vector<mcp::Resource> templates() const override;
  std::optional<std::string> read(std::string_view uri, const Cancellation& cancellation) override;

  std::vector<mcp::Prompt> prompts() const override;
  std::string fill(const std::string& prompt, const mcp::PromptArguments& arguments,
                   const Cancellation& cancellation) override;

  std::vector<std::string> complete(const mcp::Unfinished& unfinished,
                                    const Cancellation& cancellation) override;

 private:
  const Databases& databases_;
};

}  // namespace rowtalk

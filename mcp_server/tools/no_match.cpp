#include "no_match.hpp"

#include "base/json_text.hpp"
#include "schema/hints.hpp"

namespace rowtalk {

std::string with_hint(std::string result, ToolContext& context, const Statement& statement,
                      const Cancellation& cancellation) {
  return add_hint(std::move(result), hint_for(context.engine, statement, cancellation),
                  context.limits.bytes);
}

std::string add_hint(std::string result, const std::string& hint, size_t max_bytes) {
  if (hint.empty()) return result;
  std::string member = R"(,"hint":)";
  append_json_string(member, hint);
  if (result.size() + member.size() > max_bytes) return result;
  return std::move(result.insert(result.size() - 1, member));
}

}  // namespace rowtalk

#include "audit.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace rowtalk {

mcp::Outcome audited(Database& database, const Cancellation& cancellation, bool writes,
                     const std::function<Origin()>& origin,
                     const std::function<mcp::Outcome(ToolContext&)>& step) {
  Database::Lease context;
  try {
    context = database.lease(cancellation);
    return step(*context);
  } catch (const CommitInDoubt&) {
    throw;
  } catch (const Error& error) {
    if (context && (error.kind() == ErrorKind::denied || error.kind() == ErrorKind::conflict)) {
      context->write_path.record({{}, origin(), {}, "refused", error.what()});
    }
    const char* advice =
        error.kind() == ErrorKind::timeout ? " Narrow the work, or raise --timeout." : "";
    fail(error.kind(), "{}{}{}",
         abbreviate(error.what(), std::max<size_t>(database.settings().limits.bytes / 2, 1000)),
         advice, writes ? " Nothing was changed." : "");
  }
}

}  // namespace rowtalk

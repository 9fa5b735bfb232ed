#include "grounding.hpp"

#include <algorithm>
#include <ctime>

#include <boost/algorithm/string/split.hpp>
#include <fmt/chrono.h>

#include "base/json.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "mcp/extensions.hpp"

namespace rowtalk::agent {
namespace {

constexpr size_t kMaxSearchBytes = 2000;  // Beyond this a request is mostly pasted data.
constexpr size_t kMaxReasonBytes = 200;

// A CPU evaluates about 100 bytes a second. The prefix is evaluated once, while the user types.
constexpr ConciseContext kPrefixContext{.max_bytes = 5000};
constexpr ConciseContext kRequestContext{.max_bytes = 1500};

bool has(std::span<const mcp::Tool> tools, std::string_view name) {
  return std::ranges::find(tools, name, &mcp::Tool::name) != tools.end();
}

bool writes_records(const mcp::Tool& tool) {
  return tool.name == "create_records" || tool.name == "update_records" ||
         tool.name == "delete_records";
}

/// What one database says of a request.
struct Part {
  std::string database;
  std::string text;

  std::string label() const { return database.empty() ? "" : "# Database " + database + '\n'; }
  size_t bytes() const { return label().size() + text.size() + (database.empty() ? 0 : 2); }
};

/// The longest start of `text` that fits and splits no line, since half a rule can mislead.
std::string_view whole_lines(std::string_view text, size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  const size_t end = text.rfind('\n', max_bytes);
  return text.substr(0, end == std::string_view::npos ? 0 : end);
}

std::vector<std::string> split_lines(const std::string& text) {
  std::vector<std::string> lines;
  boost::split(lines, text, [](char byte) { return byte == '\n'; });
  return lines;
}

/// Has no time of day, so that a repeated context stays equal.
std::string describe_today() {
  return fmt::format("Today is {:%A %F, time zone %Z (UTC%z)}.",
                     fmt::localtime(std::time(nullptr)));
}

std::string describe_databases(servers::Toolbox& toolbox, const std::vector<std::string>& databases,
                               std::string_view request, const Cancellation& cancellation,
                               std::optional<ConciseContext> concise) {
  if (!toolbox.offers("describe_schema")) return "";
  const Json search = {{"search", utf8_prefix(request, kMaxSearchBytes)}};
  const auto describe = [&](const std::string& database, size_t max_bytes) {
    mcp::CallOptions options;
    if (concise) options.meta[mcp::kConciseKey] = "1";
    if (concise || !database.empty()) options.meta[mcp::kMaxBytesKey] = std::to_string(max_bytes);
    const auto [text, error] =
        toolbox.call_on(database, "describe_schema", search, cancellation, options).result;
    log::debug(fmt::format("{}:\n{}", error ? "No context" : "Context", text));
    if (!error) return std::string(trim(text));
    return database.empty() ? "" : "Not available: " + printable(abbreviate(text, kMaxReasonBytes));
  };
  size_t room = std::min(toolbox.max_bytes(), concise ? concise->max_bytes : SIZE_MAX);
  if (databases.front().empty()) return describe("", room);

  std::vector<Part> parts;
  parts.reserve(databases.size());
  for (const std::string& name : databases) parts.push_back({name, describe(name, room)});
  // Smallest first, so that what one does not need of its share goes to the others.
  std::vector<std::reference_wrapper<Part>> by_size(parts.begin(), parts.end());
  std::ranges::stable_sort(by_size, {}, &Part::bytes);
  for (size_t left = parts.size(); Part & part : by_size) {
    if (const size_t share = room / left--; part.bytes() > share) {
      // Only the server knows which of its tables matter least.
      const size_t allowed = share - std::min(share, part.bytes() - part.text.size());
      part.text = whole_lines(describe(part.database, allowed), allowed);
    }
    room -= std::min(room, part.bytes());
  }
  std::string context;
  for (const Part& part : parts) context += part.label() + part.text + "\n\n";
  return std::string(trim(context));
}

}  // namespace

std::string fetch_context(servers::Toolbox& toolbox, const std::vector<std::string>& databases,
                          std::string_view request, const Cancellation& cancellation,
                          std::optional<ConciseContext> concise) {
  return fmt::format("{}\n{}", describe_today(),
                     describe_databases(toolbox, databases, request, cancellation, concise));
}

bool SchemaPrefix::refresh(servers::Toolbox& toolbox, const Cancellation& cancellation) {
  const auto get_definitions = [](const std::string& text) {
    std::vector<std::string> lines = split_lines(text);
    std::erase_if(lines, [](const std::string& line) { return line.starts_with("-- "); });
    return lines;
  };
  std::string text = fetch_context(toolbox, toolbox.databases(), "", cancellation, kPrefixContext);
  if (get_definitions(text) == get_definitions(text_)) return false;
  text_ = std::move(text);
  return true;
}

std::string SchemaPrefix::fetch_additions(servers::Toolbox& toolbox, std::string_view request,
                                          const Cancellation& cancellation) const {
  const std::vector<std::string> known_lines = split_lines(text_);
  std::vector<std::string> lines = split_lines(
      describe_databases(toolbox, toolbox.databases(), request, cancellation, kRequestContext));
  const bool has_tables = text_.find("\nCREATE ") != std::string::npos;
  std::erase_if(lines, [&](const std::string& line) {
    if (line.starts_with("# Database ")) return false;
    // The server's remarks on what it left out do not apply if the prefix has those tables.
    if (has_tables && (line.starts_with("Nothing matches") || line.starts_with("Ask by")))
      return true;
    return line.empty() || std::ranges::count(known_lines, line) > 0;
  });
  return join(lines, "\n");
}

std::vector<mcp::Tool> tools_to_offer(std::span<const mcp::Tool> tools) {
  const bool writes_by_record =
      !has(tools, "execute") && std::ranges::any_of(tools, writes_records);
  std::vector<mcp::Tool> offered(tools.begin(), tools.end());
  std::erase_if(offered, [&](const mcp::Tool& tool) {
    // The tools that write records leave it to this one to explain filters.
    if (tool.name == "read_records") return has(tools, "query") && !writes_by_record;
    // Running SQL reports the same mistakes as checking it.
    return tool.name == "check_sql" || (writes_records(tool) && !writes_by_record);
  });
  // The smallest models lean to the tool that is listed last, so let that be the harmless one.
  const auto query = std::ranges::find(offered, "query", &mcp::Tool::name);
  if (query != offered.end()) std::rotate(query, query + 1, offered.end());
  return offered;
}

}  // namespace rowtalk::agent

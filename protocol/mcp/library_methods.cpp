#include "library_methods.hpp"

#include <algorithm>
#include <charconv>

#include "base/nearest.hpp"
#include "base/text.hpp"
#include "mcp/jsonrpc.hpp"

namespace rowtalk::mcp {
namespace {

using jsonrpc::kInvalidParams;
using jsonrpc::RpcError;

constexpr int kLegacyResourceNotFound = -32002;
constexpr size_t kResourcesInPage = 500;
constexpr size_t kMostCompletions = 100;  // The specification's limit.
constexpr const char* kPlainText = "text/plain";

Json encode(const Resource& resource, const char* uri_key) {
  Json json = {{uri_key, resource.uri}, {"name", resource.name}, {"mimeType", kPlainText}};
  if (!resource.description.empty()) json["description"] = resource.description;
  return json;
}

/// A cursor is the place of the first resource on its page.
size_t page_start(const Json& params) {
  if (member(params, "cursor").is_null()) return 0;
  const std::string_view cursor = text_member(params, "cursor");
  size_t start = 0;
  const auto [end, error] = std::from_chars(cursor.begin(), cursor.end(), start);
  if (error != std::errc() || end != cursor.end())
    throw RpcError(kInvalidParams, "Unknown cursor.");
  return start;
}

Json list_resources(Library& library, const LibraryRequest& request) {
  size_t next = page_start(request.params);
  const std::vector<Resource> all = library.resources(request.cancellation);
  Json page = Json::array();
  while (next < all.size() && page.size() < kResourcesInPage) {
    page.push_back(encode(all[next++], "uri"));
  }
  Json result = {{"resources", std::move(page)}};
  if (next < all.size()) result["nextCursor"] = std::to_string(next);
  return result;
}

Json list_templates(const Library& library, const Json& params) {
  refuse_cursor(params);
  Json list = Json::array();
  for (const Resource& each : library.templates()) list.push_back(encode(each, "uriTemplate"));
  return {{"resourceTemplates", std::move(list)}};
}

Json read_resource(Library& library, const LibraryRequest& request) {
  const std::string& uri = text_member(request.params, "uri");
  if (uri.empty()) throw RpcError(kInvalidParams, R"(resources/read needs a string "uri".)");
  const std::optional<std::string> text = library.read(uri, request.cancellation);
  if (!text) {
    throw RpcError(request.modern ? kInvalidParams : kLegacyResourceNotFound,
                   "There is no such resource. See resources/list.", {{"uri", uri}});
  }
  return {{"contents", Json::array({{{"uri", uri}, {"mimeType", kPlainText}, {"text", *text}}})}};
}

Json list_prompts(const Library& library, const Json& params) {
  refuse_cursor(params);
  Json list = Json::array();
  for (const Prompt& prompt : library.prompts()) {
    Json arguments = Json::array();
    for (const auto& [name, description, required] : prompt.arguments) {
      arguments.push_back({{"name", name}, {"description", description}, {"required", required}});
    }
    list.push_back({{"name", prompt.name},
                    {"title", prompt.title},
                    {"description", prompt.description},
                    {"arguments", std::move(arguments)}});
  }
  return {{"prompts", std::move(list)}};
}

/// The one of `all` whose `key` is `wanted`.
template <typename Item>
Item named(const std::vector<Item>& all, std::string Item::* key, const std::string& wanted,
           const std::string& noun) {
  if (const auto found = std::ranges::find(all, wanted, key); found != all.end()) return *found;
  std::vector<std::string> names(all.size());
  std::ranges::transform(all, names.begin(), key);
  throw RpcError(kInvalidParams,
                 fmt::format("There is no {} \"{}\".{}", noun, abbreviate(wanted, 100),
                             suggest(wanted, names, noun + 's')));
}

/// Hosts send an argument that the person left blank as "".
PromptArguments decode_arguments(const Json& holder) {
  const Json& given = member(holder, "arguments");
  if (!given.is_null() && !(given.is_object() && std::ranges::all_of(given, &Json::is_string))) {
    throw RpcError(kInvalidParams, R"("arguments" must be an object of strings.)");
  }
  PromptArguments arguments;
  for (const auto& [name, value] : given.items()) {
    const std::string_view text = trim(value.get_ref<const std::string&>());
    if (!text.empty()) arguments.emplace(name, text);
  }
  return arguments;
}

Json get_prompt(Library& library, const LibraryRequest& request) {
  const Prompt prompt =
      named(library.prompts(), &Prompt::name, text_member(request.params, "name"), "prompt");
  const PromptArguments arguments = decode_arguments(request.params);
  for (const auto& [name, value] : arguments) {
    named(prompt.arguments, &Prompt::Argument::name, name, "argument");
  }
  for (const Prompt::Argument& argument : prompt.arguments) {
    if (!argument.required || arguments.contains(argument.name)) continue;
    throw RpcError(kInvalidParams, fmt::format("The argument \"{}\" is missing.", argument.name));
  }
  const Json content = {{"type", "text"},
                        {"text", library.fill(prompt.name, arguments, request.cancellation)}};
  return {{"description", prompt.description},
          {"messages", Json::array({{{"role", "user"}, {"content", content}}})}};
}

Json complete(Library& library, const LibraryRequest& request) {
  const Json& reference = member(request.params, "ref");
  const Json& argument = member(request.params, "argument");
  if (!member(argument, "name").is_string() || !member(argument, "value").is_string()) {
    throw RpcError(kInvalidParams, R"("argument" must have the strings "name" and "value".)");
  }
  const std::string owner =
      text_member(reference, "type") == "ref/resource"
          ? named(library.templates(), &Resource::uri, text_member(reference, "uri"), "template")
                .uri
          : named(library.prompts(), &Prompt::name, text_member(reference, "name"), "prompt").name;
  std::vector<std::string> values =
      library.complete({owner, text_member(argument, "name"), text_member(argument, "value"),
                        decode_arguments(member(request.params, "context"))},
                       request.cancellation);
  const size_t total = values.size();
  values.resize(std::min(total, kMostCompletions));
  return {
      {"completion", {{"values", values}, {"total", total}, {"hasMore", total > values.size()}}}};
}

}  // namespace

std::optional<LibraryResult> ask_library(Library& library, const LibraryRequest& request) {
  const std::string_view method = request.method;
  const auto result = [](Json value, bool cacheable = true) {
    return LibraryResult{std::move(value), cacheable};
  };
  if (method == "resources/list") return result(list_resources(library, request));
  if (method == "resources/templates/list") return result(list_templates(library, request.params));
  if (method == "resources/read") return result(read_resource(library, request));
  if (method == "prompts/list") return result(list_prompts(library, request.params));
  if (method == "prompts/get") return result(get_prompt(library, request), false);
  if (method == "completion/complete") return result(complete(library, request), false);
  return std::nullopt;
}

void refuse_cursor(const Json& params) {
  if (member(params, "cursor").is_null()) return;
  throw RpcError(kInvalidParams, "Unknown cursor: the list has only one page.");
}

}  // namespace rowtalk::mcp

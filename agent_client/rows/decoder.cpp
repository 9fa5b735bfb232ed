#include "rows/decoder.hpp"

#include <array>
#include <forward_list>
#include <utility>
#include <vector>

#include <simdjson.h>

#include "base/json.hpp"
#include "base/text.hpp"

namespace rowtalk::rows {
namespace {

namespace ondemand = simdjson::ondemand;
using Kind = Cell::Kind;

constexpr std::array<std::pair<std::string_view, Kind>, 3> kTags = {
    {{R"({"number":")", Kind::number},
     {R"({"blob":")", Kind::blob},
     {R"({"bad_text":")", Kind::bad_text}}};

/// simdjson leaves on a value what follows it, up to the next one.
std::string_view up_to(char last, std::string_view json) {
  return json.substr(0, json.rfind(last) + 1);
}

}  // namespace

struct Decoder::State {
  explicit State(Sink& destination) : sink(destination) {}

  ondemand::object open(std::string_view json) {
    padded.reserve(json.size() + simdjson::SIMDJSON_PADDING);
    padded = json;
    document = parser.iterate(padded.data(), padded.size(), padded.capacity());
    return document.get_object();
  }

  void read_rows(ondemand::object& result) {
    if (!columns) {
      std::vector<std::string> names;
      for (const std::string_view name : result["columns"]) names.emplace_back(name);
      sink.begin(columns.emplace(std::move(names)));
    }
    for (ondemand::array values : result["rows"]) {
      row.clear();
      cut_texts.clear();
      for (ondemand::value value : values) row.push_back(cell_of(value));
      if (row.size() != columns->size()) {
        fail(ErrorKind::failed, "The server sent a row that does not fit its columns.");
      }
      sink.add(row);
      ++count;
    }
  }

  Cell cell_of(ondemand::value& value) {
    const std::string_view token = value.raw_json_token();
    switch (token[0]) {
      case '"':
        return {Kind::text, value.get_string(), up_to('"', token)};
      case 'n':
        return {Kind::null, {}, "null"};
      case 't':
        return {Kind::boolean, "true", "true"};
      case 'f':
        return {Kind::boolean, "false", "false"};
      case '[': {
        const std::string_view json = up_to(']', value.get_array().value().raw_json());
        return {Kind::nested, json, json};
      }
      case '{':
        return cell_of_object(up_to('}', value.get_object().value().raw_json()));
      default: {
        const std::string_view digits = token.substr(0, token.find_last_of("0123456789") + 1);
        return {Kind::number, digits, digits};
      }
    }
  }

  Cell cell_of_object(std::string_view json) {
    for (const auto& [start, kind] : kTags) {
      if (!json.starts_with(start) || json.find('"', start.size()) != json.size() - 2) continue;
      return {kind, json.substr(start.size(), json.size() - start.size() - 2), json};
    }
    if (!json.starts_with(R"({"cut":)")) return {Kind::nested, json, json};
    return {Kind::cut, cut_texts.emplace_front(text_member(parse_json(json), "cut")), json};
  }

  Sink& sink;
  ondemand::parser parser;
  std::string padded;
  ondemand::document document;
  std::optional<std::vector<std::string>> columns;
  std::vector<Cell> row;
  std::forward_list<std::string> cut_texts;  ///< Of the present row.
  int64_t count = 0;
};

Decoder::Decoder(Sink& sink) : state_(std::make_unique<State>(sink)) {}
Decoder::~Decoder() = default;

void Decoder::take_piece(std::string_view params, int64_t token) {
  try {
    ondemand::object piece = state_->open(params);
    if (static_cast<int64_t>(piece["token"]) == token) state_->read_rows(piece);
  } catch (const simdjson::simdjson_error& error) {
    fail(ErrorKind::failed, "The server sent rows that cannot be read: {}", error.what());
  }
}

std::optional<Decoder::Ending> Decoder::finish(std::string_view result) {
  Ending ending{};
  try {
    ondemand::object object = state_->open(result);
    ending = {object["row_count"], object["truncated"]};
    state_->read_rows(object);
  } catch (const simdjson::simdjson_error& error) {
    if (!state_->columns) return std::nullopt;
    fail(ErrorKind::failed, "The server sent rows that cannot be read: {}", error.what());
  }
  if (ending.rows != state_->count) {
    fail(ErrorKind::failed, "The result has {}, but {} arrived.", count_of(ending.rows, "row"),
         state_->count);
  }
  state_->sink.end();
  return ending;
}

}  // namespace rowtalk::rows

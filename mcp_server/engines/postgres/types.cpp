#include "types.hpp"

#include <algorithm>
#include <cmath>

#include "base/json_text.hpp"
#include "base/nearest.hpp"
#include "base/text.hpp"
#include "engines/packing.hpp"
#include "literals.hpp"

namespace rowtalk::postgres {
namespace {

using Kind = Type::Kind;

constexpr size_t kScratchBytesKept = 64 << 10;

/// A domain has the output function of its base type, and so that says what a type's text is like.
constexpr std::string_view kTypesSql = R"(
WITH RECURSIVE based(oid, base) AS (
  SELECT t.oid, t.oid FROM pg_type t WHERE {}
  UNION ALL SELECT b.oid, t.typbasetype FROM based b JOIN pg_type t ON t.oid = b.base AND t.typtype = 'd')
SELECT b.oid, t.typoutput::text, t.typelem, t.typdelim,
  array(SELECT attname FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0 AND NOT attisdropped ORDER BY attnum),
  array(SELECT atttypid FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0 AND NOT attisdropped ORDER BY attnum)
FROM based b JOIN pg_type t ON t.oid = b.base AND t.typtype <> 'd')";

/// Arrays and composite values are copied at each level, and may be many times as large as JSON.
void limit_nested(size_t bytes) {
  constexpr size_t kMaxMiB = 32;
  if (bytes <= kMaxMiB << 20) return;
  fail(ErrorKind::invalid,
       "The arrays and composite values of a row are over the limit of {} MiB. Read them in parts, "
       "or as text.",
       kMaxMiB);
}

Kind kind_of(std::string_view output) {
  if (output == "boolout") return Kind::boolean;
  if (output == "int2out" || output == "int4out" || output == "int8out" || output == "oidout")
    return Kind::integer;
  if (output == "float4out" || output == "float8out") return Kind::real;
  if (output == "numeric_out") return Kind::decimal;
  if (output == "byteaout") return Kind::bytes;
  if (output == "json_out" || output == "jsonb_out") return Kind::json;
  if (output == "array_out") return Kind::array;
  return output == "record_out" ? Kind::composite : Kind::text;
}

void append_json(std::string& out, const Cell& cell) {
  const bool is_record = cell.type == ValueType::record;
  if (is_record || cell.type == ValueType::list) {
    out += is_record ? '{' : '[';
    for (std::string_view rest = cell.bytes; !rest.empty();) {
      if (is_record) append_json(out, unpack_first(rest));
      if (is_record) out += ':';
      append_json(out, unpack_first(rest));
      if (!rest.empty()) out += ',';
    }
    out += is_record ? '}' : ']';
  } else if (cell.type == ValueType::decimal) {
    out += cell.bytes;
  } else if (cell.type != ValueType::text && cell.type != ValueType::blob) {
    out += ascii_lower(display(cell, 0));
  } else if (cell.type == ValueType::blob || !try_append_json_string(out, cell.bytes)) {
    fail(ErrorKind::invalid, "JSON cannot hold a blob, or text that is not UTF-8. Send a string.");
  }
}

}  // namespace

void Types::load(const std::string& condition, std::vector<Parameter> params) {
  const Result rows = connection_.fetch_one({fmt::format(kTypesSql, condition), std::move(params)});
  std::vector<Oid> parts;
  for (int row = 0; row < rows.rows(); ++row) {
    Type type{kind_of(rows.text(row, 1)), rows.oid(row, 2), rows.string(row, 3)[0]};
    const std::vector<std::string> oids = texts_in(rows.text(row, 5));
    for (std::string& name : texts_in(rows.text(row, 4))) {
      parts.push_back(number_in<Oid>(oids[type.fields.size()]));
      type.fields.push_back({std::move(name), parts.back()});
    }
    if (type.kind == Kind::array) parts.push_back(type.element);
    if (type.kind == Kind::composite && type.fields.empty()) type.kind = Kind::text;
    has_composites_ |= type.kind == Kind::composite;
    types_.emplace(rows.oid(row, 0), std::move(type));
  }
  learn(std::move(parts));
}

void Types::learn(std::vector<Oid> oids) {
  std::erase_if(oids, [this](Oid oid) { return knows(oid); });
  if (oids.empty()) return;
  std::vector<std::string> texts(oids.size());
  std::ranges::transform(oids, texts.begin(), [](Oid oid) { return std::to_string(oid); });
  try {
    load("t.oid = ANY($1)", {{array_of(texts)}});
  } catch (...) {
    forget();  // Some may be known without their parts.
    throw;
  }
  for (const Oid oid : oids) types_.try_emplace(oid);
}

void Types::learn_usual() {
  if (has_usual_) return;
  load(
      "t.typrelid = 0 AND NOT EXISTS (SELECT FROM pg_type e WHERE e.oid = t.typelem AND e.typrelid "
      "<> 0)",
      {});
  has_usual_ = true;
}

void Types::forget() {
  types_.clear();
  has_usual_ = has_composites_ = false;
}

const Type& Types::operator[](Oid oid) const {
  static const Type kText;
  const auto found = types_.find(oid);
  return found == types_.end() ? kText : found->second;
}

Cell Types::decode(const Type& type, std::string_view text, std::string& scratch) const {
  switch (type.kind) {
    case Kind::boolean:
      return Cell::of_boolean(text == "t");
    case Kind::integer:
      return Cell::of_integer(number_in<int64_t>(text));
    case Kind::real:
      return Cell::of_real(number_in<double>(text));
    case Kind::decimal:
      return Cell::of_decimal(text);
    case Kind::bytes:
      return Cell::of_blob(scratch = bytea_in(text));
    case Kind::array:
      if (!text.starts_with('{')) break;  // A list could not keep its bounds, as in [0:1]={a,b}.
      limit_nested(text.size());
      scratch.clear();
      pack_array(scratch, type, text);
      return Cell::of_list(scratch);
    case Kind::composite: {
      limit_nested(text.size());
      const std::vector<Element> fields = record_fields(text);
      if (fields.size() != type.fields.size()) break;
      scratch.clear();
      for (size_t i = 0; i < fields.size(); ++i) {
        pack(scratch, Cell::of_text(type.fields[i].name));
        pack_element(scratch, type.fields[i].type, fields[i].text);
      }
      return Cell::of_record(scratch);
    }
    case Kind::text:
    case Kind::json:
      break;
  }
  return Cell::of_text(text);
}

void Types::pack_array(std::string& out, const Type& type, std::string_view text) const {
  for_each_element(text, type.delimiter, [&](const Element& element) {
    if (element.is_array && element.text) {
      std::string inner;
      pack_array(inner, type, *element.text);
      pack(out, Cell::of_list(inner));
    } else {
      pack_element(out, type.element, element.text);
    }
    limit_nested(out.size());
  });
}

void Types::pack_element(std::string& out, Oid type, const std::optional<std::string>& text) const {
  std::string scratch;
  pack(out, text ? decode((*this)[type], *text, scratch) : Cell());
}

std::string Types::encode(const Type& type, const Cell& cell) const {
  switch (cell.type) {
    case ValueType::text:
      if (cell.bytes.find('\0') != std::string_view::npos) {
        fail(ErrorKind::invalid,
             "PostgreSQL's text cannot hold the character U+0000. Remove it, or use bytea.");
      }
      [[fallthrough]];
    case ValueType::decimal:
      return std::string(cell.bytes);
    case ValueType::blob:
      return bytea_text(cell.bytes);
    case ValueType::real:
      // 3.0 is also a good integer.
      if (type.kind == Kind::integer && cell.real == std::trunc(cell.real))
        return fmt::format("{:.0f}", cell.real);
      break;
    case ValueType::list:
      if (type.kind == Kind::array) return encode_array(type, cell.bytes);
      break;
    case ValueType::record:
      if (type.kind == Kind::composite) return encode_record(type, cell.bytes);
      break;
    default:
      break;
  }
  std::string json;
  append_json(json, cell);
  return json;
}

std::string Types::encode_array(const Type& type, std::string_view packed) const {
  const Type& element = (*this)[type.element];
  const bool holds_lists = element.kind == Kind::array;
  std::string text = "{";
  while (!packed.empty()) {
    const Cell cell = unpack_first(packed);
    if (cell.is_null()) {
      text += "NULL";
    } else if (cell.type == ValueType::list && !holds_lists) {
      text += encode_array(type, cell.bytes);
    } else {
      append_quoted(text, encode(element, cell));
    }
    if (!packed.empty()) text += type.delimiter;
  }
  return text + '}';
}

std::string Types::encode_record(const Type& type, std::string_view packed) const {
  std::vector<std::string> names;
  names.reserve(type.fields.size());
  for (const Type::Field& field : type.fields) names.push_back(field.name);
  std::vector<std::string> texts(names.size());
  while (!packed.empty()) {
    const std::string_view name = unpack_first(packed).bytes;
    const auto place = static_cast<size_t>(std::ranges::find(names, name) - names.begin());
    if (place == names.size()) {
      fail(ErrorKind::invalid, "That type has no field \"{}\".{}", abbreviate(name, 100),
           suggest(name, names, "fields"));
    }
    const Cell cell = unpack_first(packed);
    if (!cell.is_null())
      append_quoted(texts[place], encode((*this)[type.fields[place].type], cell));
  }
  std::string text;
  for (const std::string& field : texts) text.append(text.empty() ? "(" : ",").append(field);
  return text + ')';
}

std::vector<Oid> column_types(const Result& result) {
  std::vector<Oid> oids(static_cast<size_t>(result.columns()));
  for (int column = 0; Oid & oid : oids) oid = result.type(column++);
  return oids;
}

RowDecoder::RowDecoder(const Types& types, const Result& shape)
    : types_(types), cells_(static_cast<size_t>(shape.columns())), scratch_(cells_.size()) {
  for (const Oid oid : column_types(shape)) columns_.push_back(&types[oid]);
}

void RowDecoder::begin(const Result& shape, RowSink& sink) const {
  std::vector<std::string_view> names(cells_.size());
  for (int column = 0; std::string_view & name : names) name = shape.name(column++);
  sink.begin(names);
}

bool RowDecoder::send(const Result& rows, RowSink& sink) {
  for (int row = 0, count = rows.rows(); row < count; ++row) {
    size_t nested = 0;
    for (size_t i = 0; i < cells_.size(); ++i) {
      const auto column = static_cast<int>(i);
      const std::string_view text = rows.text(row, column);
      const bool is_null = text.empty() && rows.is_null(row, column);
      cells_[i] = is_null ? Cell() : types_.decode(*columns_[i], text, scratch_[i]);
      if (cells_[i].type == ValueType::list || cells_[i].type == ValueType::record) {
        limit_nested(nested += cells_[i].bytes.size());
      }
    }
    if (!sink.add(cells_)) return false;
    for (std::string& scratch : scratch_) {
      if (scratch.capacity() > kScratchBytesKept) std::string().swap(scratch);
    }
  }
  return true;
}

}  // namespace rowtalk::postgres

#include "layout.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "base/text.hpp"
#include "engines/catalog.hpp"
#include "engines/packing.hpp"

namespace rowtalk::postgres {
namespace {

/// One round trip for all of a table. Columns come first; `numbers` are those of columns.
constexpr const char* kDescribe = R"(
WITH tree AS (SELECT $1::oid AS relid UNION SELECT relid FROM pg_partition_tree($1::oid))
SELECT 0 AS part, attnum AS place, attname::text AS name, format_type(atttypid, atttypmod),
       attnum::text AS numbers, coalesce(nullif(typbasetype, 0), atttypid), attidentity = 'a',
       relkind = 'p' AND attname IN (
         SELECT a.attname FROM tree JOIN pg_partitioned_table ON partrelid = relid
         JOIN pg_attribute a ON a.attrelid = relid AND a.attnum = ANY (partattrs))
FROM pg_attribute JOIN pg_type t ON t.oid = atttypid JOIN pg_class c ON c.oid = attrelid
WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
UNION ALL
SELECT 1, 0, relname, nspname, '', 0, relkind = 'p', false
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = $1
UNION ALL
SELECT 2, (NOT indisprimary)::int, relname, indisunique::text,
       array_to_string(indkey[0:indnkeyatts - 1], ' '), 0, indimmediate,
       NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = $1 AND NOT attnotnull
                   AND attnum = ANY (indkey[0:indnkeyatts - 1]))
FROM pg_index JOIN pg_class c ON c.oid = indexrelid JOIN pg_am m ON m.oid = relam
WHERE indrelid = $1 AND indisvalid AND indpred IS NULL AND amname = 'btree'
UNION ALL
SELECT 3, 0, conname,
       (SELECT string_agg(attname, chr(1) ORDER BY array_position(confkey, attnum))
        FROM pg_attribute WHERE attrelid = confrelid AND attnum = ANY (confkey)),
       conkey::text, coalesce(pg_partition_root(confrelid), confrelid),
       confdeltype NOT IN ('a', 'r') OR confupdtype NOT IN ('a', 'r'), confupdtype = 'c'
FROM pg_constraint WHERE conrelid = $1 AND contype = 'f' AND conparentid = 0
UNION ALL
SELECT DISTINCT 4, 0, tgname, '', '', 0::oid, false, false FROM tree JOIN pg_trigger ON tgrelid = relid
WHERE NOT tgisinternal AND tgenabled IN ('O', 'A')
UNION ALL
SELECT 4, 0, rulename, '', '', 0, false, false FROM pg_rewrite WHERE ev_class = $1
ORDER BY 1, 2, 3)";

std::vector<std::string> split_names(std::string_view names) {
  std::vector<std::string> list(1);
  for (const char letter : names) {
    if (letter == '\1') {
      list.emplace_back();
    } else {
      list.back() += letter;
    }
  }
  return list;
}

Layout describe(Transaction& transaction, Oid oid) {
  Layout layout{oid};
  std::map<uint64_t, size_t> by_number;
  for (const Texts& row : transaction.query_often(kDescribe, {std::to_string(oid)})) {
    const std::vector<uint64_t> numbers = numbers_in(row.text(4));
    Positions positions;  // It ends at an expression or a generated column.
    for (size_t i = 0; i < numbers.size() && by_number.contains(numbers[i]); ++i) {
      positions.push_back(by_number[numbers[i]]);
    }
    const bool is_whole = positions.size() == numbers.size();
    const auto other = static_cast<Oid>(row.number(5));
    switch (row.number(0)) {
      case 0:
        by_number[numbers[0]] = layout.fields.size();
        layout.fields.push_back({row.text(2), row.text(3), other, row.flag(6), row.flag(7)});
        break;
      case 1:
        layout.name = transaction.table_name(row.text(3), row.text(2));
        layout.sql_name = quote_name(row.text(3)) + '.' + quote_name(row.text(2));
        layout.is_partitioned = row.flag(6);
        break;
      case 2:
        if (!positions.empty()) layout.indexed.push_back(positions[0]);
        if (!is_whole || row.text(3) != "true") break;
        if (row.flag(6)) layout.uniques.push_back(positions);
        if (row.flag(7) && layout.key.empty()) layout.key = positions;
        break;
      case 3:
        if (!is_whole) break;
        layout.references.push_back(
            {positions, other, split_names(row.text(3)), row.flag(6), row.flag(7)});
        break;
      default:
        layout.triggers.push_back(row.text(2));
    }
  }
  return layout;
}

/// Unlike the values that reads give, these turn back into exactly the text that they came from.
void pack_text(std::string& image, Oid type, std::string_view text) {
  switch (type) {
    case kBool:
      return pack(image, Cell::of_boolean(text == "t"));
    case kInt2:
    case kInt4:
    case kInt8:
      return pack(image, Cell::of_integer(number_in<int64_t>(text)));
    case kFloat4:
    case kFloat8:
      return pack(image, Cell::of_real(number_in<double>(text)));
    case kNumeric:
      return pack(image, Cell::of_decimal(text));
    case kBytea:
      return pack(image, Cell::of_blob(bytea_in(text)));
    default:
      return pack(image, Cell::of_text(text));
  }
}

std::optional<std::string> text_of(const Cell& cell) {
  switch (cell.type) {
    case ValueType::null:
      return std::nullopt;
    case ValueType::boolean:
    case ValueType::integer:
      return std::to_string(cell.integer);
    case ValueType::real:
      return fmt::to_string(cell.real);
    case ValueType::blob:
      return bytea_text(cell.bytes);
    default:
      return std::string(cell.bytes);
  }
}

}  // namespace

std::string Layout::source() const { return (is_partitioned ? "" : "ONLY ") + sql_name + " t"; }

std::string Layout::definition() const {
  std::vector<std::string> parts;
  parts.reserve(fields.size());
  for (const Field& field : fields) parts.push_back(quote_name(field.name) + ' ' + field.type);
  return fmt::format("{}({})", sql_name, join(parts, ", "));
}

Positions Layout::all() const {
  Positions positions(fields.size());
  std::iota(positions.begin(), positions.end(), 0);
  return positions;
}

Positions Layout::find(const std::vector<std::string>& columns) const {
  Positions positions;
  for (const std::string& column : columns) {
    const auto found = std::ranges::find(fields, column, &Field::name);
    if (found == fields.end()) return {};
    positions.push_back(static_cast<size_t>(found - fields.begin()));
  }
  return positions;
}

std::string Layout::columns(const Positions& positions, std::string_view prefix) const {
  std::vector<std::string> names;
  for (const size_t position : positions) names.push_back(fields[position].name);
  return quote_names(names, prefix);
}

std::string Layout::image(const Texts& row, size_t first) const {
  std::string packed;
  for (size_t i = 0; i < fields.size(); ++i) {
    const std::optional<std::string>& text = row[first + i];
    text ? pack_text(packed, fields[i].base_type, *text) : pack(packed, Cell());
  }
  return packed;
}

std::vector<std::string> Layout::arrays(const Positions& positions,
                                        std::span<const std::string_view> images) const {
  std::vector<ArrayText> texts(positions.size());
  for (const std::string_view image : images) {
    const std::vector<Cell> cells = unpack(image);
    for (size_t i = 0; i < positions.size(); ++i) texts[i].add(text_of(cells.at(positions[i])));
  }
  std::vector<std::string> finished;
  finished.reserve(texts.size());
  for (ArrayText& text : texts) finished.push_back(std::move(text).finish());
  return finished;
}

std::string Layout::value(size_t position) const {
  return fmt::format("v.c{}::{}", position, fields[position].type);
}

std::string Layout::values(const Positions& positions) const {
  std::vector<std::string> parts;
  for (const size_t position : positions) parts.push_back(value(position));
  return join(parts, ", ");
}

std::string unnested(const Positions& positions, const std::vector<std::string>& arrays,
                     bool has_places) {
  std::vector<std::string> sources;
  std::vector<std::string> names;
  const auto add = [&](std::string name, std::string_view type) {
    sources.push_back(fmt::format("{}::{}[]", arrays[sources.size()], type));
    names.push_back(std::move(name));
  };
  for (const size_t position : positions) add(fmt::format("c{}", position), "text");
  if (has_places) {
    add("rel", "oid");
    add("tid", "tid");
  }
  return fmt::format("unnest({}) v({})", join(sources, ", "), join(names, ", "));
}

std::string project(std::string_view image, const Positions& positions) {
  const std::vector<Cell> cells = unpack(image);
  std::string part;
  for (const size_t position : positions) pack(part, cells.at(position));
  return part;
}

const Layout& Layouts::of(Oid table) {
  const auto found = layouts_.find(table);
  if (found != layouts_.end()) return found->second;
  return layouts_.emplace(table, describe(transaction_, table)).first->second;
}

const Layout* Layouts::named_in(std::string_view definition) {
  size_t end = 0;
  for (bool is_quoted = false; is_quoted || definition.at(end) != '('; ++end) {
    is_quoted = is_quoted != (definition.at(end) == '"');
  }
  const std::vector<Texts> found = transaction_.query(
      "SELECT oid FROM pg_class WHERE oid = to_regclass($1) AND relkind IN ('r', 'p')",
      {std::string(definition.substr(0, end))});
  return found.empty() ? nullptr : &of(static_cast<Oid>(found[0].number(0)));
}

}  // namespace rowtalk::postgres

#include "params.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "engines/packing.hpp"
#include "engines/sql_checks.hpp"
#include "types.hpp"

namespace rowtalk::duckdb {
namespace {

using Id = c::TypeId;
using Made = Owned<c::Value>;

constexpr size_t kMostDecimalDigits = 38;

[[noreturn]] void refuse(const Cell& cell, std::string_view why) {
  fail(ErrorKind::invalid, "DuckDB cannot take the value {}: {}.", display(cell, 80), why);
}

Made checked(c::Value* made, const Cell& cell) {
  if (made == nullptr) refuse(cell, "it does not fit the type of its column or placeholder");
  return Made(made);
}

Made text_value(const Cell& cell, std::string_view text) {
  if (!is_utf8(text)) refuse(cell, "text must be UTF-8");
  return checked(api().create_varchar_length(text.empty() ? "" : text.data(), text.size()), cell);
}

bool is_number(const Cell& cell) {
  return cell.type == ValueType::integer || cell.type == ValueType::real ||
         cell.type == ValueType::decimal;
}

/// Without zeros at the end of a fraction. Empty if it has an exponent or is not finite.
std::string plain_digits(const Cell& number) {
  std::string digits =
      number.type == ValueType::decimal ? std::string(number.bytes) : display(number, 0);
  if (number.type == ValueType::real && std::isfinite(number.real)) {
    std::array<char, 400> buffer;
    digits.assign(
        buffer.data(),
        std::to_chars(buffer.begin(), buffer.end(), number.real, std::chars_format::fixed).ptr);
  }
  if (digits.find_first_not_of("-.0123456789") != std::string::npos) return {};
  if (digits.find('.') != std::string::npos) digits.erase(digits.find_last_not_of('0') + 1);
  if (digits.ends_with('.')) digits.pop_back();
  return digits;
}

size_t scale_of(std::string_view digits) {
  const size_t point = digits.find('.');
  return point == std::string_view::npos ? 0 : digits.size() - point - 1;
}

/// As a HUGEINT, UHUGEINT or DECIMAL; null if it is too long for them.
Made exact_value(std::string_view digits) {
  const bool is_negative = digits.starts_with('-');
  const size_t scale = scale_of(digits);
  Unsigned128 magnitude = 0;
  size_t width = 0;
  for (const char digit : digits) {
    if (digit < '0') continue;
    if (__builtin_mul_overflow(magnitude, 10, &magnitude) ||
        __builtin_add_overflow(magnitude, digit - '0', &magnitude)) {
      return nullptr;
    }
    if (magnitude > 0) ++width;
  }
  const Unsigned128 bits = is_negative ? -magnitude : magnitude;
  const c::Huge huge{static_cast<uint64_t>(bits), static_cast<uint64_t>(bits >> 64)};
  if (scale > 0) {
    width = std::max(width, scale);
    if (width > kMostDecimalDigits) return nullptr;
    return Made(
        api().create_decimal({static_cast<uint8_t>(width), static_cast<uint8_t>(scale), huge}));
  }
  if (magnitude == 0 || is_negative == ((bits >> 127) != 0))
    return Made(api().create_hugeint(huge));
  return is_negative ? nullptr : Made(api().create_uhugeint(huge));
}

template <typename Real>
Real real_of(const Cell& number) {
  const std::string text =
      number.type == ValueType::decimal ? std::string(number.bytes) : display(number, 0);
  Real real = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), real).ec != std::errc()) {
    refuse(number, "it is out of range");
  }
  return real;
}

Made number_value(const Cell& cell, const Type& wanted) {
  if (wanted.id == Id::float32) return Made(api().create_float(real_of<float>(cell)));
  if (cell.type == ValueType::integer) {  // As narrow as a literal, for functions that need that.
    return Made(std::in_range<int32_t>(cell.integer)
                    ? api().create_int32(static_cast<int32_t>(cell.integer))
                    : api().create_int64(cell.integer));
  }
  const std::string digits = plain_digits(cell);
  if (!digits.empty() && wanted.id == Id::bignum && scale_of(digits) == 0)
    return text_value(cell, digits);
  if (!digits.empty() &&
      (wanted.is_exact_number() || (cell.type == ValueType::decimal && wanted.id != Id::float64))) {
    if (Made exact = exact_value(digits)) return exact;
    if (cell.type == ValueType::decimal) refuse(cell, "it has more than 38 digits");
  }
  return Made(api().create_double(real_of<double>(cell)));
}

/// DuckDB would round a text such as "1.5" to compare it with a whole number.
Cell as_number_if_wanted(const Cell& cell, const Type& wanted) {
  if (cell.type != ValueType::text || !wanted.is_exact_number()) return cell;
  const std::string_view text = trim(cell.bytes);
  double unused = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), unused);
  return error == std::errc() && end == text.end() ? Cell::of_decimal(text) : cell;
}

Made value_of(const Cell& given, const Type& wanted);

/// The parts of one nested value. DuckDB casts each to its place, and would round to do so.
class Parts {
 public:
  Parts() { handles_.reserve(1); }  // DuckDB takes a null array for a mistake, even if empty.

  void add(const Cell& given, const Type& wanted) {
    const Cell cell = as_number_if_wanted(given, wanted);
    if (is_number(cell) && wanted.is_exact_number()) {
      const std::string digits = plain_digits(cell);
      if (digits.empty() || scale_of(digits) > wanted.scale)
        refuse(cell, "its type would round it");
    }
    handles_.push_back(owned_.emplace_back(value_of(cell, wanted)).get());
  }

  c::Value** data() { return handles_.data(); }
  size_t size() const { return handles_.size(); }

 private:
  std::vector<Made> owned_;
  std::vector<c::Value*> handles_;
};

Made list_value(const Cell& cell, const Type& item, bool is_array) {
  Parts parts;
  for (const Cell& each : unpack(cell.bytes)) parts.add(each, item);
  const auto create = is_array ? api().create_array_value : api().create_list_value;
  return checked(create(item.handle.get(), parts.data(), parts.size()), cell);
}

/// Where the SQL does not say what a list holds, its values must.
Made untyped_list_value(const Cell& cell) {
  Id common = Id::null;
  for (const Cell& each : unpack(cell.bytes)) {
    constexpr std::array kIds = {Id::null,    Id::int64, Id::float64,
                                 Id::varchar, Id::blob,  Id::boolean};
    const auto place = static_cast<size_t>(each.type);
    const Id id = place < kIds.size() ? kIds.at(place) : Id::invalid;
    if (id == Id::null || id == common || (id == Id::int64 && common == Id::float64)) continue;
    if (id == Id::invalid || (common != Id::null && (id != Id::float64 || common != Id::int64))) {
      refuse(cell, "give its placeholder a type, as in ?::DECIMAL(20, 2)[]");
    }
    common = id;
  }
  return list_value(cell, Type(api().create_logical_type(common)), false);
}

/// The place in `type` of the field that `name` means.
size_t field_named(const Cell& name, const Type& type, const Cell& record) {
  const size_t first = type.id == Id::tagged_union ? 1 : 0;
  for (size_t i = first; i < type.names.size(); ++i) {
    if (equal_ignoring_ascii_case(type.names[i], name.bytes)) return i;
  }
  refuse(record, "the fields are " +
                     join({type.names.begin() + static_cast<int>(first), type.names.end()}, ", "));
}

/// The values of a record, in the order of the fields of the struct `type`.
std::vector<Cell> fields_of(const Cell& record, const Type& type) {
  std::vector<Cell> given = unpack(record.bytes);
  const size_t count = type.names.size();
  if (record.type == ValueType::list && given.size() == count) return given;
  std::map<size_t, Cell> by_place;
  for (size_t i = 0; record.type == ValueType::record && i < given.size(); i += 2) {
    by_place.emplace(field_named(given[i], type, record), given[i + 1]);
  }
  if (by_place.size() != count || given.size() != 2 * count) {
    refuse(record, "give each of the fields " + join(type.names, ", "));
  }
  std::vector<Cell> fields;
  fields.reserve(count);
  for (const auto& [place, field] : by_place) fields.push_back(field);
  return fields;
}

Made struct_value(const Cell& cell, const Type& type) {
  Parts parts;
  for (const Cell& field : fields_of(cell, type)) parts.add(field, type.children[parts.size()]);
  return checked(api().create_struct_value(type.handle.get(), parts.data()), cell);
}

Made map_value(const Cell& cell, const Type& type) {
  const Type& entry = type.children[0];
  std::vector<Cell> flat;
  for (const Cell& each : unpack(cell.bytes)) {
    if (cell.type == ValueType::record) {
      flat.push_back(each);
    } else if (each.type == ValueType::record) {
      std::ranges::copy(fields_of(each, entry), std::back_inserter(flat));
    } else {
      refuse(cell, R"(a map is an object, or a list such as [{"key": 1, "value": 2}])");
    }
  }
  Parts keys;
  Parts values;
  for (size_t i = 0; i < flat.size(); i += 2) {
    keys.add(flat[i], entry.children[0]);
    values.add(flat[i + 1], entry.children[1]);
  }
  return checked(api().create_map_value(type.handle.get(), keys.data(), values.data(), keys.size()),
                 cell);
}

Made union_value(const Cell& cell, const Type& type) {
  const std::vector<Cell> given = unpack(cell.bytes);
  if (cell.type != ValueType::record || given.size() != 2) {
    refuse(cell, "a union is an object with one of its members");
  }
  const size_t member = field_named(given[0], type, cell);
  // The member must have its exact type, and to put it in a list is the C API's only cast.
  Parts parts;
  parts.add(given[1], type.children[member]);
  const Made list =
      checked(api().create_list_value(type.children[member].handle.get(), parts.data(), 1), cell);
  const Made cast(api().get_list_child(list.get(), 0));
  return checked(api().create_union_value(type.handle.get(), member - 1, cast.get()), cell);
}

Made nested_value(const Cell& cell, const Type& wanted) {
  if (wanted.id == Id::structure) return struct_value(cell, wanted);
  if (wanted.id == Id::map) return map_value(cell, wanted);
  if (wanted.id == Id::tagged_union) return union_value(cell, wanted);
  if (wanted.id == Id::varchar) refuse(cell, "text is wanted there. Send JSON as a string");
  if (cell.type == ValueType::record)
    refuse(cell, "it must stand for a struct, map or union, as in ?::STRUCT(a INTEGER)");
  if (wanted.children.empty() || !wanted.is_readable()) return untyped_list_value(cell);
  if (wanted.id == Id::array && unpack(cell.bytes).size() != wanted.length) {
    refuse(cell, "the array has " + count_of(static_cast<int64_t>(wanted.length), "item"));
  }
  return list_value(cell, wanted.children[0], wanted.id == Id::array);
}

Made value_of(const Cell& given, const Type& wanted) {
  const Cell cell = as_number_if_wanted(given, wanted);
  switch (cell.type) {
    case ValueType::null:
      return Made(api().create_null_value());
    case ValueType::text:
      return text_value(cell, cell.bytes);
    case ValueType::blob:
      return Made(
          api().create_blob(cell.bytes.empty() ? "" : cell.bytes.data(), cell.bytes.size()));
    case ValueType::list:
    case ValueType::record:
      return nested_value(cell, wanted);
    default:
      break;
  }
  // Or DuckDB would turn the column into numbers, and fail on the first text that is none.
  if (wanted.id == Id::varchar || wanted.id == Id::enumeration) {
    if (cell.type == ValueType::decimal) return text_value(cell, cell.bytes);
    return text_value(cell, is_number(cell) ? display(cell, 0) : ascii_lower(display(cell, 0)));
  }
  return is_number(cell) ? number_value(cell, wanted) : Made(api().create_bool(cell.integer != 0));
}

}  // namespace

void bind_params(c::Prepared* statement, const std::vector<Value>& params) {
  check_param_count(api().nparams(statement), params.size());
  for (uint64_t number = 1; const Value& param : params) {
    const Made value = value_of(param.view(), Type(api().param_logical_type(statement, number)));
    api().bind_value(statement, number++, value.get());
  }
}

}  // namespace rowtalk::duckdb

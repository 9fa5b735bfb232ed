#include "cells.hpp"

#include <charconv>

#include <fmt/format.h>

#include "base/error.hpp"
#include "engines/packing.hpp"

namespace rowtalk::duckdb {
namespace {

using Id = c::TypeId;

/// The double with the digits that the float has: 0.1, not 0.10000000149011612.
double widen(float number) {
  std::array<char, 24> digits;
  const char* end = std::to_chars(digits.begin(), digits.end(), number).ptr;
  double wide = 0;
  std::from_chars(digits.data(), end, wide);
  return wide;
}

std::string uuid_text(const c::Huge& stored) {
  const uint64_t upper = stored.upper ^ (uint64_t{1} << 63);  // Flipped so as to sort as its text.
  return fmt::format("{:08x}-{:04x}-{:04x}-{:04x}-{:012x}", upper >> 32, (upper >> 16) & 0xffff,
                     upper & 0xffff, stored.lower >> 48, stored.lower & 0xffff'ffff'ffff);
}

}  // namespace

CellReader::CellReader(const Type& type, c::Vector* vector)
    : type_(type),
      data_(api().vector_get_data(vector)),
      validity_(api().vector_get_validity(vector)) {
  for (const Type& child : type.children) {
    if (!type.names.empty()) {
      children_.emplace_back(child, api().struct_vector_get_child(vector, children_.size()));
    } else if (type.id == Id::array) {
      children_.emplace_back(child, api().array_vector_get_child(vector));
    } else {
      children_.emplace_back(child, api().list_vector_get_child(vector));
    }
  }
}

Cell CellReader::at(size_t row) {
  if (validity_ != nullptr && ((validity_[row / 64] >> (row % 64)) & 1) == 0) return {};
  const auto ticks = [&] { return stored<c::Ticks<int64_t>>(row); };
  switch (type_.id) {
    case Id::null:
      return {};
    case Id::boolean:
      return Cell::of_boolean(stored<uint8_t>(row) != 0);
    case Id::float32:
      return Cell::of_real(widen(stored<float>(row)));
    case Id::float64:
      return Cell::of_real(stored<double>(row));
    case Id::decimal:
      return number(type_.stored_as, row);
    case Id::bignum:
      return bignum(bytes_at(row));
    case Id::varchar:
      return Cell::of_text(bytes_at(row));
    case Id::blob:
      return Cell::of_blob(bytes_at(row));
    case Id::bit:
      return bit_string(bytes_at(row));
    case Id::uuid:
      return Cell::of_text(scratch_ = uuid_text(stored<c::Huge>(row)));
    case Id::enumeration:
      scratch_ = take_text(api().enum_dictionary_value(
          type_.handle.get(), static_cast<uint64_t>(bits_at(type_.stored_as, row))));
      return Cell::of_text(scratch_);
    case Id::date:
      return spelt(api().create_date(stored<c::Ticks<int32_t>>(row)));
    case Id::time:
      return spelt(api().create_time(ticks()));
    case Id::time_ns:
      return spelt(api().create_time_ns(ticks()));
    case Id::time_tz:
      return spelt(api().create_time_tz_value(ticks()));
    case Id::timestamp:
      return spelt(api().create_timestamp(ticks()));
    case Id::timestamp_s:
      return spelt(api().create_timestamp_s(ticks()));
    case Id::timestamp_ms:
      return spelt(api().create_timestamp_ms(ticks()));
    case Id::timestamp_ns:
      return spelt(api().create_timestamp_ns(ticks()));
    case Id::timestamp_tz:
      return spelt(api().create_timestamp_tz(ticks()));
    case Id::interval:
      return spelt(api().create_interval(stored<c::Interval>(row)));
    case Id::array:
      return items(row * type_.length, type_.length);
    case Id::list:
      return items(stored<c::ListEntry>(row).offset, stored<c::ListEntry>(row).size);
    case Id::map:
      return entries(stored<c::ListEntry>(row).offset, stored<c::ListEntry>(row).size);
    case Id::structure:
    case Id::tagged_union:
      return fields(row);
    default:
      return number(type_.id, row);
  }
}

std::string_view CellReader::bytes_at(size_t row) const {
  constexpr size_t kMostInline = 12;
  const auto& text = stored<c::String>(row);
  const char* inline_bytes = reinterpret_cast<const char*>(&text) + offsetof(c::String, prefix);
  return {text.size <= kMostInline ? inline_bytes : text.bytes, text.size};
}

/// An integer of any width, in two's complement.
Unsigned128 CellReader::bits_at(c::TypeId id, size_t row) const {
  switch (id) {
    case Id::int8:
      return static_cast<Unsigned128>(stored<int8_t>(row));
    case Id::int16:
      return static_cast<Unsigned128>(stored<int16_t>(row));
    case Id::int32:
      return static_cast<Unsigned128>(stored<int32_t>(row));
    case Id::int64:
      return static_cast<Unsigned128>(stored<int64_t>(row));
    case Id::uint8:
      return stored<uint8_t>(row);
    case Id::uint16:
      return stored<uint16_t>(row);
    case Id::uint32:
      return stored<uint32_t>(row);
    case Id::uint64:
      return stored<uint64_t>(row);
    case Id::int128:
    case Id::uint128:
      return (Unsigned128{stored<c::Huge>(row).upper} << 64) | stored<c::Huge>(row).lower;
    default:
      fail(ErrorKind::failed, "DuckDB gave a value of the unknown type {}.", static_cast<int>(id));
  }
}

Cell CellReader::number(c::TypeId id, size_t row) {
  const Unsigned128 bits = bits_at(id, row);
  const bool is_negative = id != Id::uint128 && (bits >> 127) != 0;
  const Unsigned128 magnitude = is_negative ? -bits : bits;
  if (type_.scale == 0 && magnitude <= INT64_MAX)
    return Cell::of_integer(static_cast<int64_t>(bits));
  scratch_ = fmt::format("{}{:0{}}", is_negative ? "-" : "", magnitude, type_.scale + 1);
  if (type_.scale > 0) scratch_.insert(scratch_.size() - type_.scale, 1, '.');
  return Cell::of_decimal(scratch_);
}

/// Three bytes of sign and length come first, and a negative number has every bit inverted.
Cell CellReader::bignum(std::string_view stored) {
  const bool is_negative = (static_cast<unsigned char>(stored[0]) & 0x80) == 0;
  std::string bytes(stored.substr(3));
  if (is_negative) {
    for (char& byte : bytes) byte = static_cast<char>(~byte);
  }
  return Cell::of_decimal(
      spelt(api().create_bignum({bytes.data(), bytes.size(), is_negative})).bytes);
}

/// The first byte counts the bits of padding that follow it.
Cell CellReader::bit_string(std::string_view stored) {
  scratch_.clear();
  for (const char byte : stored.substr(1)) {
    scratch_ += fmt::format("{:08b}", static_cast<unsigned char>(byte));
  }
  return Cell::of_text(scratch_.erase(0, static_cast<unsigned char>(stored[0])));
}

/// In DuckDB's own spelling, which it also reads.
Cell CellReader::spelt(c::Value* owned) {
  return Cell::of_text(scratch_ = take_text(api().get_varchar(Owned<c::Value>(owned).get())));
}

Cell CellReader::items(size_t first, size_t count) {
  scratch_.clear();
  for (size_t i = first; i < first + count; ++i) pack(scratch_, children_[0].at(i));
  return Cell::of_list(scratch_);
}

/// A record if the keys are text, and otherwise a list of keys with their values.
Cell CellReader::entries(size_t first, size_t count) {
  std::vector<CellReader>& parts = children_[0].children_;
  if (parts[0].type_.id != Id::varchar) return items(first, count);
  scratch_.clear();
  for (size_t i = first; i < first + count; ++i) {
    for (CellReader& part : parts) pack(scratch_, part.at(i));
  }
  return Cell::of_record(scratch_);
}

/// A union is a record of the one member that it holds. A struct without names is a list.
Cell CellReader::fields(size_t row) {
  const bool is_union = type_.id == Id::tagged_union;
  const bool has_names = is_union || !type_.names[0].empty();
  const size_t first = is_union ? 1 + static_cast<size_t>(children_[0].at(row).integer) : 0;
  scratch_.clear();
  for (size_t i = first; i < (is_union ? first + 1 : children_.size()); ++i) {
    if (has_names) pack(scratch_, Cell::of_text(type_.names[i]));
    pack(scratch_, children_[i].at(row));
  }
  return has_names ? Cell::of_record(scratch_) : Cell::of_list(scratch_);
}

}  // namespace rowtalk::duckdb

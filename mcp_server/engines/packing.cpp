#include "engines/packing.hpp"

#include <bit>

#include "base/error.hpp"

namespace rowtalk {
namespace {

[[noreturn]] void fail_as_damaged() { fail(ErrorKind::failed, "The journal's data is damaged."); }

void append_varint(std::string& out, uint64_t number) {
  for (; number >= 0x80; number >>= 7) out += static_cast<char>(number | 0x80);
  out += static_cast<char>(number);
}

std::string_view take_bytes(std::string_view& packed, uint64_t count) {
  if (count > packed.size()) fail_as_damaged();
  const std::string_view bytes = packed.substr(0, count);
  packed.remove_prefix(count);
  return bytes;
}

uint64_t take_varint(std::string_view& packed) {
  uint64_t number = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const auto byte = static_cast<uint8_t>(take_bytes(packed, 1)[0]);
    number |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return number;
  }
  fail_as_damaged();
}

}  // namespace

void pack(std::string& out, const Cell& cell) {
  out += static_cast<char>(cell.type);
  if (cell.type == ValueType::integer || cell.type == ValueType::boolean) {
    append_varint(out, static_cast<uint64_t>(cell.integer));
  } else if (cell.type == ValueType::real) {
    append_varint(out, std::bit_cast<uint64_t>(cell.real));
  } else if (!cell.is_null()) {
    append_varint(out, cell.bytes.size());
    out += cell.bytes;
  }
}

Cell unpack_first(std::string_view& packed) {
  switch (const auto type = static_cast<ValueType>(take_bytes(packed, 1)[0])) {
    case ValueType::null:
      return {};
    case ValueType::integer:
    case ValueType::boolean:
      return {type, static_cast<int64_t>(take_varint(packed))};
    case ValueType::real:
      return Cell::of_real(std::bit_cast<double>(take_varint(packed)));
    case ValueType::text:
    case ValueType::blob:
    case ValueType::decimal:
    case ValueType::list:
    case ValueType::record:
      return {type, 0, 0, take_bytes(packed, take_varint(packed))};
  }
  fail_as_damaged();
}

std::vector<Cell> unpack(std::string_view packed) {
  std::vector<Cell> cells;
  cells.reserve(8);
  while (!packed.empty()) cells.push_back(unpack_first(packed));
  return cells;
}

uint64_t lasting_hash(std::string_view bytes) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
  return hash;
}

}  // namespace rowtalk

#pragma once

#include "engines/value.hpp"
#include "types.hpp"

namespace rowtalk::duckdb {

/// Reads one column of a chunk of rows. The chunk and `type`, which is readable, must outlive it.
class CellReader {
 public:
  CellReader(const Type& type, c::Vector* vector);

  /// It lasts until the next is asked for.
  Cell at(size_t row);

 private:
  template <typename Stored>
  const Stored& stored(size_t row) const {
    return static_cast<const Stored*>(data_)[row];
  }

  std::string_view bytes_at(size_t row) const;
  Unsigned128 bits_at(c::TypeId id, size_t row) const;
  Cell number(c::TypeId id, size_t row);
  Cell bignum(std::string_view stored);
  Cell bit_string(std::string_view stored);
  Cell spelt(c::Value* owned);
  Cell items(size_t first, size_t count);
  Cell entries(size_t first, size_t count);
  Cell fields(size_t row);

  const Type& type_;
  const void* data_;
  const uint64_t* validity_;  ///< Null if no value is NULL.
  std::vector<CellReader> children_;
  std::string scratch_;
};

}  // namespace rowtalk::duckdb

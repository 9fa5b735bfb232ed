#pragma once

#include <string>
#include <string_view>
#include <type_traits>

#include "engines/packing.hpp"

/// Structs as packed values. A number is an integer, a string is a blob, and a collection is its
/// count and then its elements. For a struct, `Fields::of(archive, it)` passes its members to
/// `archive`, and so states their stored order once for both directions.
namespace rowtalk {

template <typename Fields>
class ArchiveWriter {
 public:
  explicit ArchiveWriter(std::string& out) : out_(out) {}

  void operator()(const auto&... values) { (write(values), ...); }

 private:
  template <typename T>
  void write(const T& value) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      pack(out_, Cell::of_integer(static_cast<int64_t>(value)));
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      pack(out_, Cell::of_blob(value));
    } else if constexpr (requires { value.size(); }) {
      write(value.size());
      for (const auto& element : value) write(element);
    } else if constexpr (requires { value.second; }) {
      (*this)(value.first, value.second);
    } else {
      Fields::of(*this, value);
    }
  }

  std::string& out_;
};

/// Removes what it reads from `packed`, and throws as `unpack_first` does.
template <typename Fields>
class ArchiveReader {
 public:
  explicit ArchiveReader(std::string_view& packed) : packed_(packed) {}

  void operator()(auto&... values) { (read(values), ...); }

 private:
  template <typename T>
  void read(T& value) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      value = static_cast<T>(unpack_first(packed_).integer);
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      value = unpack_first(packed_).bytes;
    } else if constexpr (requires { value.size(); }) {
      for (int64_t left = unpack_first(packed_).integer; left > 0; --left) read_element(value);
    } else {
      Fields::of(*this, value);
    }
  }

  template <typename Collection>
  void read_element(Collection& collection) {
    if constexpr (requires { typename Collection::mapped_type; }) {
      typename Collection::key_type key;
      read(key);
      read(collection[key]);
    } else {
      read(collection.emplace_back());
    }
  }

  std::string_view& packed_;
};

}  // namespace rowtalk

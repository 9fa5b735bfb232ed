#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>

/// The part of DuckDB's C API that Rowtalk uses, without its `duckdb_` prefix. DuckDB keeps that
/// ABI stable, and declaring it here lets Rowtalk build where there is no duckdb.h, as on Debian.
namespace rowtalk::duckdb::c {

struct Chunk;
struct Config;
struct Connection;
struct Database;
struct Extracted;
struct Prepared;
struct Type;
struct Value;
struct Vector;

enum class State : int { success = 0, error = 1 };

enum class StatementType : int { select = 1, explain = 4, create = 7 };

/// DuckDB has more; one that its C API does not know is `invalid`.
enum class TypeId : int {
  invalid = 0,
  boolean = 1,
  int8 = 2,
  int16 = 3,
  int32 = 4,
  int64 = 5,
  uint8 = 6,
  uint16 = 7,
  uint32 = 8,
  uint64 = 9,
  float32 = 10,
  float64 = 11,
  timestamp = 12,
  date = 13,
  time = 14,
  interval = 15,
  int128 = 16,
  varchar = 17,
  blob = 18,
  decimal = 19,
  timestamp_s = 20,
  timestamp_ms = 21,
  timestamp_ns = 22,
  enumeration = 23,
  list = 24,
  structure = 25,
  map = 26,
  uuid = 27,
  tagged_union = 28,
  bit = 29,
  time_tz = 30,
  timestamp_tz = 31,
  uint128 = 32,
  array = 33,
  bignum = 35,
  null = 36,
  time_ns = 39,
};

/// Stands for each struct that holds one count: of days, of microseconds and so on.
template <typename Count>
struct Ticks {
  Count count;
};

struct Interval {
  int32_t months;
  int32_t days;
  int64_t microseconds;
};

struct Huge {
  uint64_t lower;
  uint64_t upper;
};

struct Decimal {
  uint8_t width;
  uint8_t scale;
  Huge value;
};

struct Bignum {
  const char* bytes;
  uint64_t size;
  bool is_negative;
};

/// A string of up to 12 bytes starts at `prefix`, and runs on over `bytes`.
struct String {
  uint32_t size;
  std::array<char, 4> prefix;
  const char* bytes;
};

struct ListEntry {
  uint64_t offset;
  uint64_t size;
};

struct Result {
  std::array<uint64_t, 3> unused_counts;
  std::array<void*, 3> internals;
};

// clang-format off
#define ROWTALK_DUCKDB_FUNCTIONS(F) \
  F(const char*, library_version, ()) \
  F(void, free, (void*)) \
  F(State, create_config, (Config**)) \
  F(State, set_config, (Config*, const char*, const char*)) \
  F(void, destroy_config, (Config**)) \
  F(State, open_ext, (const char*, Database**, Config*, char**)) \
  F(void, close, (Database**)) \
  F(State, connect, (Database*, Connection**)) \
  F(void, interrupt, (Connection*)) \
  F(void, disconnect, (Connection**)) \
  F(State, query, (Connection*, const char*, Result*)) \
  F(uint64_t, extract_statements, (Connection*, const char*, Extracted**)) \
  F(const char*, extract_statements_error, (Extracted*)) \
  F(void, destroy_extracted, (Extracted**)) \
  F(State, prepare_extracted_statement, (Connection*, Extracted*, uint64_t, Prepared**)) \
  F(const char*, prepare_error, (Prepared*)) \
  F(StatementType, prepared_statement_type, (Prepared*)) \
  F(uint64_t, nparams, (Prepared*)) \
  F(Type*, param_logical_type, (Prepared*, uint64_t)) \
  F(State, bind_value, (Prepared*, uint64_t, Value*)) \
  F(State, execute_prepared_streaming, (Prepared*, Result*)) \
  F(void, destroy_prepare, (Prepared**)) \
  F(const char*, result_error, (Result*)) \
  F(uint64_t, column_count, (Result*)) \
  F(const char*, column_name, (Result*, uint64_t)) \
  F(Type*, column_logical_type, (Result*, uint64_t)) \
  F(Chunk*, fetch_chunk, (Result)) \
  F(void, destroy_result, (Result*)) \
  F(uint64_t, data_chunk_get_size, (Chunk*)) \
  F(Vector*, data_chunk_get_vector, (Chunk*, uint64_t)) \
  F(void, destroy_data_chunk, (Chunk**)) \
  F(void*, vector_get_data, (Vector*)) \
  F(uint64_t*, vector_get_validity, (Vector*)) \
  F(Vector*, list_vector_get_child, (Vector*)) \
  F(Vector*, array_vector_get_child, (Vector*)) \
  F(Vector*, struct_vector_get_child, (Vector*, uint64_t)) \
  F(Type*, create_logical_type, (TypeId)) \
  F(TypeId, get_type_id, (Type*)) \
  F(uint8_t, decimal_scale, (Type*)) \
  F(TypeId, decimal_internal_type, (Type*)) \
  F(TypeId, enum_internal_type, (Type*)) \
  F(char*, enum_dictionary_value, (Type*, uint64_t)) \
  F(Type*, list_type_child_type, (Type*)) \
  F(Type*, array_type_child_type, (Type*)) \
  F(uint64_t, array_type_array_size, (Type*)) \
  F(uint64_t, struct_type_child_count, (Type*)) \
  F(char*, struct_type_child_name, (Type*, uint64_t)) \
  F(Type*, struct_type_child_type, (Type*, uint64_t)) \
  F(void, destroy_logical_type, (Type**)) \
  F(Value*, create_null_value, ()) \
  F(Value*, create_bool, (bool)) \
  F(Value*, create_int32, (int32_t)) \
  F(Value*, create_int64, (int64_t)) \
  F(Value*, create_hugeint, (Huge)) \
  F(Value*, create_uhugeint, (Huge)) \
  F(Value*, create_decimal, (Decimal)) \
  F(Value*, create_bignum, (Bignum)) \
  F(Value*, create_float, (float)) \
  F(Value*, create_double, (double)) \
  F(Value*, create_varchar_length, (const char*, uint64_t)) \
  F(Value*, create_blob, (const char*, uint64_t)) \
  F(Value*, create_date, (Ticks<int32_t>)) \
  F(Value*, create_time, (Ticks<int64_t>)) \
  F(Value*, create_time_ns, (Ticks<int64_t>)) \
  F(Value*, create_time_tz_value, (Ticks<int64_t>)) \
  F(Value*, create_timestamp, (Ticks<int64_t>)) \
  F(Value*, create_timestamp_s, (Ticks<int64_t>)) \
  F(Value*, create_timestamp_ms, (Ticks<int64_t>)) \
  F(Value*, create_timestamp_ns, (Ticks<int64_t>)) \
  F(Value*, create_timestamp_tz, (Ticks<int64_t>)) \
  F(Value*, create_interval, (Interval)) \
  F(Value*, create_list_value, (Type*, Value**, uint64_t)) \
  F(Value*, create_array_value, (Type*, Value**, uint64_t)) \
  F(Value*, create_struct_value, (Type*, Value**)) \
  F(Value*, create_map_value, (Type*, Value**, Value**, uint64_t)) \
  F(Value*, create_union_value, (Type*, uint64_t, Value*)) \
  F(Value*, get_list_child, (Value*, uint64_t)) \
  F(char*, get_varchar, (Value*)) \
  F(void, destroy_value, (Value**))
// clang-format on

struct Functions {
// NOLINTNEXTLINE(bugprone-macro-parentheses): these are types.
#define ROWTALK_DECLARE(Returned, name, parameters) Returned(*name) parameters;
  ROWTALK_DUCKDB_FUNCTIONS(ROWTALK_DECLARE)
#undef ROWTALK_DECLARE
};

}  // namespace rowtalk::duckdb::c

namespace rowtalk::duckdb {

/// Loads the library on first use. Throws `failed`, with what to install, if it cannot.
const c::Functions& api();

struct Destroy {
  void operator()(c::Chunk* chunk) const { api().destroy_data_chunk(&chunk); }
  void operator()(c::Config* config) const { api().destroy_config(&config); }
  void operator()(c::Connection* connection) const { api().disconnect(&connection); }
  void operator()(c::Database* database) const { api().close(&database); }
  void operator()(c::Extracted* extracted) const { api().destroy_extracted(&extracted); }
  void operator()(c::Prepared* prepared) const { api().destroy_prepare(&prepared); }
  void operator()(c::Type* type) const { api().destroy_logical_type(&type); }
  void operator()(c::Value* value) const { api().destroy_value(&value); }
  void operator()(c::Result* result) const { api().destroy_result(result); }
  void operator()(char* text) const { api().free(text); }
};

template <typename Handle>
using Owned = std::unique_ptr<Handle, Destroy>;

/// Copies and frees a text that the library allocated.
inline std::string take_text(char* text) { return Owned<char>(text).get(); }

}  // namespace rowtalk::duckdb

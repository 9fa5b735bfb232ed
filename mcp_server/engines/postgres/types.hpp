#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "connection.hpp"
#include "engines/engine.hpp"

namespace rowtalk::postgres {

/// As much of a type as says how its text maps to a Value. A domain counts as its base type.
struct Type {
  enum class Kind { text, boolean, integer, real, decimal, bytes, json, array, composite };

  struct Field {
    std::string name;
    Oid type;
  };

  Kind kind = Kind::text;
  Oid element = 0;       ///< Of an array.
  char delimiter = ',';  ///< Between the elements of an array.
  std::vector<Field> fields;
};

/// The types of one database, learnt as they are met.
class Types {
 public:
  explicit Types(Connection& connection) : connection_(connection) {}

  /// Makes `oids` known, and all that they are made of. Asks the server only if one is new.
  void learn(std::vector<Oid> oids);

  /// Learns at one go all types but those of tables' rows, unless that has been done.
  void learn_usual();

  /// Only these can be redefined.
  bool has_composites() const { return has_composites_; }
  void forget();

  bool knows(Oid oid) const { return types_.contains(oid); }

  /// One that is not known counts as text. Lasts until `forget`.
  const Type& operator[](Oid oid) const;

  /// The value that the server spells `text`. It borrows from `text` or from `scratch`.
  Cell decode(const Type& type, std::string_view text, std::string& scratch) const;

  /// The text that gives a param of `type` the value `cell`, which is not NULL. Throws `invalid`.
  std::string encode(const Type& type, const Cell& cell) const;

 private:
  void load(const std::string& condition, std::vector<Parameter> params);
  void pack_array(std::string& out, const Type& type, std::string_view text) const;
  void pack_element(std::string& out, Oid type, const std::optional<std::string>& text) const;
  std::string encode_array(const Type& type, std::string_view packed) const;
  std::string encode_record(const Type& type, std::string_view packed) const;

  Connection& connection_;
  std::unordered_map<Oid, Type> types_;
  bool has_usual_ = false;
  bool has_composites_ = false;
};

std::vector<Oid> column_types(const Result& result);

/// Turns the rows of one statement into Cells.
class RowDecoder {
 public:
  /// The types of the columns of `shape` must be known.
  RowDecoder(const Types& types, const Result& shape);

  void begin(const Result& shape, RowSink& sink) const;

  /// False when `sink` has had enough.
  bool send(const Result& rows, RowSink& sink);

 private:
  const Types& types_;
  std::vector<const Type*> columns_;
  std::vector<Cell> cells_;
  std::vector<std::string> scratch_;
};

}  // namespace rowtalk::postgres

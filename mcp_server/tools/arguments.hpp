#pragma once

#include <cstdint>
#include <forward_list>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"

namespace rowtalk {

struct Parameter {
  enum class Type {
    string,
    count,  ///< A whole number, zero or more.
    boolean,
    object,
    strings,
    objects,
    values,  ///< An array of SQL values. Strict hosts allow no union, so its schema says "string".
  };
  static constexpr bool kRequired = true;

  const char* name;
  Type type;
  const char* description;  ///< May be empty.
  bool required = false;
  std::span<const std::string> choices;  ///< Only shown: the handler checks them.
};

/// The JSON Schema of a tool's arguments, in the plain subset that every host accepts.
std::string input_schema(std::span<const Parameter> parameters);

/// The arguments of one call, checked against a tool's parameters.
///
/// As hosts and small models need, null counts as absent, a value may arrive as JSON text, and one
/// element may stand for an array of one.
class Arguments {
 public:
  /// Throws `invalid`. Both arguments must outlive this.
  Arguments(std::span<const Parameter> parameters, const Json& given);
  ~Arguments();

  /// Null if absent.
  const Json& json(std::string_view name) const;

  // An absent argument gives an empty value.
  const std::string& text(std::string_view name) const;
  std::vector<std::string> texts(std::string_view name) const;
  std::optional<int64_t> count(std::string_view name) const;
  bool flag(std::string_view name) const;

 private:
  const Json* checked(const Parameter& parameter, const Json* given);

  std::vector<std::pair<std::string_view, const Json*>> values_;
  std::forward_list<Json> converted_;
};

}  // namespace rowtalk

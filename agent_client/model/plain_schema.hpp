#pragma once

#include <string>
#include <string_view>

namespace rowtalk::model {

/// A JSON Schema in the subset that every provider takes: one `type`, `description`, `properties`,
/// `required`, `items` and an `enum` of strings. References are followed, and of a union the first
/// choice is kept. It only guides the model: the tool's server checks calls against the original.
std::string plain_schema(std::string_view schema);

}  // namespace rowtalk::model

#pragma once

#include <string>
#include <string_view>

#include "base/json_fwd.hpp"
#include "engines/engine.hpp"

/// Database values in JSON, exact in both directions. What JSON cannot carry as itself is an object
/// with one tag: `number`, `blob` or `bad_text`; or `record`, around a record that could be taken
/// for one of these.
namespace rowtalk {

namespace mcp {
struct Call;
}

class Arguments;

/// How to spell a decimal whose digits any JSON reader keeps. Longer ones are always tagged.
enum class Decimals { bare, tagged };

/// As the call's `_meta` asks.
Decimals decimals_for(const mcp::Call& call);

/// A value of more than `max_bytes` becomes `{"cut":"<its start>","bytes":N}`.
void append_value_cut(std::string& out, const Cell& cell, size_t max_bytes, Decimals decimals);

/// Whether `json` is an object that stands for a value, as `{"blob":"..."}` does.
bool is_tagged_value(const Json& json);

/// Throws `invalid`, naming `owner`, for what is no value or could not be stored exactly.
Value decode_value(const Json& json, std::string_view owner, const Traits& traits = {});

/// The arguments `sql` and `params`.
Statement statement_of(const Arguments& arguments, const Engine& engine);

}  // namespace rowtalk

#pragma once

/// What a client of Rowtalk's server may add to the `_meta` of a call.
namespace rowtalk::mcp {

/// An integer: ask before changing more rows than this, even if the server has --yes.
inline constexpr const char* kConfirmAboveKey = "rowtalk/confirmAbove";

/// An integer: fit the result of `describe_schema` into this many bytes.
inline constexpr const char* kMaxBytesKey = "rowtalk/maxBytes";

/// 1: give the result of `describe_schema` as short DDL, for a small model. It has no counts or
/// ranges, so it rarely changes. Without a search it has every table, or none if they do not fit.
inline constexpr const char* kConciseKey = "rowtalk/concise";

/// 1: spell every exact decimal as `{"number":...}`, so that a program can tell it from a real.
inline constexpr const char* kTagDecimalsKey = "rowtalk/tagDecimals";

/// An integer of the client's choosing: give the result of `query` or `read_records` without a cap.
/// Its first rows come in kRowsNotifications, whose params are `{"token","columns","rows"}` with
/// this integer as the token. The result has the last rows, and a `row_count` of them all.
inline constexpr const char* kWholeKey = "rowtalk/whole";
inline constexpr const char* kRowsNotification = "notifications/rowtalk/rows";

}  // namespace rowtalk::mcp

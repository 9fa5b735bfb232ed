#pragma once

namespace rowtalk::postgres {

using Oid = unsigned int;

// Built-in types have the same oids in every version.
inline constexpr Oid kBool = 16;
inline constexpr Oid kBytea = 17;
inline constexpr Oid kInt8 = 20;
inline constexpr Oid kInt2 = 21;
inline constexpr Oid kInt4 = 23;
inline constexpr Oid kFloat4 = 700;
inline constexpr Oid kFloat8 = 701;
inline constexpr Oid kDate = 1082;
inline constexpr Oid kTimestamp = 1114;
inline constexpr Oid kTimestamptz = 1184;
inline constexpr Oid kNumeric = 1700;

/// All that comes with PostgreSQL has an oid below this, the 16384 in the queries of its catalog.
inline constexpr Oid kFirstUserOid = 16384;

}  // namespace rowtalk::postgres

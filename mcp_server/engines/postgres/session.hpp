#pragma once

#include <optional>
#include <string>

#include "guard.hpp"
#include "known_reads.hpp"
#include "schema.hpp"
#include "types.hpp"
#include "visibility.hpp"

namespace rowtalk::postgres {

/// One connection, for one role, and what has been learnt through it.
class Session {
 public:
  explicit Session(std::string url);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  Connection& connection() { return connection_; }
  const Connection& connection() const { return connection_; }
  Types& types() { return types_; }
  Guard& guard() { return guard_; }
  KnownReads& known_reads() { return known_reads_; }
  const Deadline& deadline() const { return deadline_; }
  const Grants& grants() const { return grants_; }

  void set_grants(const Grants& grants);
  void start_call(const Deadline& deadline);

  /// The whole schema. It is checked against the server once in a call, and again after a
  /// transaction has ended. While one is open it stays as it was before, so ask before `begin`.
  Schema& schema();

  /// The schema as it was last seen; null if it never was.
  const Schema* last_schema() const { return schema_ ? &*schema_ : nullptr; }

  /// As `schema`, but as the role sees it.
  Catalog& catalog();

  Versions versions();

  /// Throws `denied` if the role gets the record tools only.
  void require_raw_sql() const;

 private:
  Deadline deadline_;
  Connection connection_;
  Types types_{connection_};
  Guard guard_{connection_};
  KnownReads known_reads_;
  Grants grants_{.read = {.all = true}};
  std::optional<Schema> schema_;
  std::optional<Visibility> visibility_;
  std::string snapshot_;              ///< Of the server's transactions, when `schema_` was checked.
  std::optional<size_t> checked_at_;  ///< The connection's `transactions_ended` then, in this call.
};

}  // namespace rowtalk::postgres

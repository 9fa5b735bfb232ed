#pragma once

#include <memory>
#include <string>
#include <vector>

#include "pipeline.hpp"

namespace rowtalk::postgres {

/// A connection whose transactions all have the settings that Rowtalk's parsing relies on. Between
/// transactions it reconnects as needed; within one it never does, and throws ConnectionLost.
///
/// Behind a pooler, each transaction may get another session, so there it keeps no state in one.
class Connection {
 public:
  /// Connects. All work is under `deadline` as it then stands, which must outlive this.
  Connection(std::string url, const Deadline& deadline);

  const std::string& location() const { return location_; }
  const std::string& version_text() const { return version_text_; }  ///< Such as "15.4".
  int version() const { return version_; }                           ///< Such as 150004.
  bool is_replica() const { return is_replica_; }
  bool has_icu() const { return has_icu_; }

  /// Runs queries that only read, in one round trip: in the transaction that `begin` opened, or
  /// else in a read-only one that is then rolled back.
  std::vector<Result> fetch(const std::vector<Query>& queries, const Stream* stream = nullptr);
  Result fetch_one(Query query);

  /// Opens a transaction with `statement`, such as "BEGIN". It lasts until `commit` or `roll_back`.
  void begin(const std::string& statement);

  /// Run in that transaction.
  std::vector<Result> run(const std::vector<Query>& queries, const Stream* stream = nullptr);
  Result run_one(Query query);
  Result run_script(const std::string& sql);  ///< Several statements. Gives the last one's Result.

  /// Not under the deadline. After ConnectionLost or a timeout, the outcome is unknown.
  Result commit();
  void roll_back() noexcept;

  bool in_transaction() const { return in_transaction_; }

  /// Rises whenever a transaction that `begin` opened ends.
  size_t transactions_ended() const { return transactions_ended_; }

 private:
  void open();
  Pipeline& idle_pipeline();
  Pipeline& open_pipeline();
  void end_transaction() noexcept;
  template <typename Start>
  auto starting_afresh(const Start& start);

  std::string url_;
  const Deadline& deadline_;
  std::unique_ptr<Pipeline> pipeline_;
  std::string location_;
  std::string version_text_;
  int version_ = 0;
  bool is_replica_ = false;
  bool has_icu_ = false;
  bool is_pooled_ = false;
  Query local_settings_;   ///< For each read, if it is pooled.
  std::string set_local_;  ///< The same as a script, for each `begin`.
  std::string reported_;   ///< What the server said of our settings once we had made them.
  bool in_transaction_ = false;
  size_t transactions_ended_ = 0;
};

}  // namespace rowtalk::postgres

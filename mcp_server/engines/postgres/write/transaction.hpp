#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "../session.hpp"
#include "texts.hpp"

namespace rowtalk::postgres {

/// The database as the open transaction saw it at an earlier moment. It is a cursor, which keeps
/// its snapshot, over calls of query_to_xml, which runs any query in the snapshot of its caller.
class Past {
 public:
  /// The one that every Transaction starts with.
  explicit Past(Connection& connection, int number = 0)
      : connection_(connection), number_(number) {}

  /// `SELECT columns FROM from`. After an error other than Oversized this Past is of no more use.
  std::vector<Texts> select(std::string_view columns, std::string_view from) const;

  /// The same for a query whose one column, `r`, is a record as text.
  std::vector<Texts> records(const std::string& sql) const;

 private:
  Connection& connection_;
  int number_;
};

/// By oid, the names of some tables as SQL.
using TableNames = std::map<Oid, std::string>;

/// The transaction in which a change is made. It is rolled back when destroyed.
class Transaction {
 public:
  /// Takes its snapshot once it has `exclusive` to itself, as far as the account may lock them.
  /// Throws if this server cannot be written to, or its changes cannot be traced.
  explicit Transaction(Session& session, const TableNames& exclusive = {});

  void run(const std::string& script) { connection_->run_script(script); }
  std::vector<Texts> query(std::string sql, std::vector<std::string> params = {});
  /// The same for SQL that is always the same, and slow to plan.
  std::vector<Texts> query_often(std::string sql, std::vector<std::string> params = {});

  /// The same, one row at a time.
  void for_each_row(std::string sql, std::vector<std::string> params,
                    const std::function<void(Texts)>& visit);

  Past start() const { return Past(*connection_); }
  Past mark();

  /// From here on a value has one text, whatever the settings of the account.
  void fix_formats();

  /// As the catalog has it, or will.
  std::string table_name(const std::string& schema, const std::string& name) const;

  /// As the members of Trial.
  const std::string& receipt() const { return receipt_; }
  void commit();

 private:
  void begin();

  friend class Savepoint;

  const Schema& schema_;
  std::unique_ptr<Connection, void (*)(Connection*)> connection_;
  std::vector<std::string> search_path_;
  std::string receipt_;
  int names_given_ = 0;
};

/// Unless it is rolled back, it lasts until the transaction ends.
class Savepoint {
 public:
  explicit Savepoint(Transaction& transaction);
  void roll_back();

 private:
  Transaction& transaction_;
  std::string name_;
};

/// Whether the statement itself was at fault, and not the server, the clock or another writer.
bool is_refusal(const ServerError& error);

}  // namespace rowtalk::postgres

#pragma once

#include "engines/engine.hpp"
#include "guard.hpp"
#include "visibility.hpp"

namespace rowtalk::sqlite {

/// Runs raw reads for a role that may not read everything.
///
/// An authorizer is not enough: it never hears of the columns in USING or a NATURAL JOIN, or of
/// what a full-text table reads. So the SQL must first compile in a gate, an empty database in
/// which only what the role may read has a name. It then runs on a connection where temporary views
/// without the hidden columns stand in front of the real tables. In both, those names are in the
/// schema `temp`, so that `main.t` fails at the gate and cannot step round a view.
class MaskedReader {
 public:
  /// Both of the first two must outlive it, and be of the current schema.
  MaskedReader(Schema& schema, Visibility& visibility, const std::string& path);

  /// Without `rows`, the statement is only compiled.
  void read(const Statement& statement, RowSink* rows);

 private:
  void admit(const Table& table);
  /// Puts views in front of `name`, and of what it reads, where they are needed.
  void mask(const std::string& name);
  void put_view_before(const std::string& name);
  std::string in_stored_order(const std::string& table);

  Schema& schema_;
  Visibility& visibility_;
  GuardedConnection gate_;
  GuardedConnection reader_;
  std::set<std::string> admitted_;
};

}  // namespace rowtalk::sqlite

#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "schema.hpp"

namespace rowtalk::sqlite {

/// One table on one connection, as packed row images that are found by key. Images are read with
/// SELECT and never taken from the pre-update hook, whose values SQLite 3.40 gets wrong for
/// generated columns, for defaults added later, and for large integers beside REAL columns.
class RowStore {
 public:
  using Key = std::span<const Cell>;

  /// `layout` must outlive the store, and must have a key.
  RowStore(Connection& connection, const std::string& table, const Layout& layout);

  Connection& connection() const { return connection_; }
  const Layout& layout() const { return layout_; }

  /// Borrows from `image`.
  std::vector<Cell> key_of(std::string_view image) const;

  /// The packed values of `Layout::identity`; "" if there are none, or one is NULL.
  std::string identity_of(std::string_view image) const;

  /// A condition on the key, with one `?` for each part. `alias` ends in a dot.
  std::string key_condition(std::string_view alias = "") const;

  /// Empties `image` and returns false if there is no such row.
  bool fetch(Key key, std::string& image) const;

  void for_each(const std::function<void(std::string_view image)>& visit) const;
  void remove(Key key) const;
  void insert(std::span<const Cell> row) const;

 private:
  Connection& connection_;
  const Layout& layout_;
  std::string select_all_;
  std::string select_one_;
  std::string delete_one_;
  std::string insert_one_;
};

/// The rows of `table`, counting no further than `at_most`.
int64_t count_rows(Connection& connection, std::string_view table, int64_t at_most = -1);

/// Stands for the rows of the query `sql`, in any order. Journals store it.
std::string digest_of(Connection& connection, const std::string& sql);

}  // namespace rowtalk::sqlite

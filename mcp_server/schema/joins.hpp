#pragma once

#include <string>
#include <vector>

#include "index.hpp"

namespace rowtalk {

/// A way to join two tables that no foreign key declares. Tables are places in the index.
struct LikelyJoin {
  size_t table;
  std::string column;
  size_t parent;
  std::string parent_column;
};

/// Which tables join which: by foreign keys, and where there are none, by the names of columns.
class JoinGraph {
 public:
  explicit JoinGraph(const SchemaIndex& index);

  const std::vector<size_t>& neighbours(size_t table) const { return neighbours_[table]; }
  const std::vector<LikelyJoin>& likely_joins() const { return likely_; }

  /// For each of `tables` after the first, the tables between it and the nearest of those before
  /// it, by the two shortest ways that have at most three between.
  std::vector<std::vector<size_t>> bridges(const std::vector<size_t>& tables) const;

 private:
  void link(size_t a, size_t b);

  std::vector<std::vector<size_t>> neighbours_;
  std::vector<LikelyJoin> likely_;
};

}  // namespace rowtalk

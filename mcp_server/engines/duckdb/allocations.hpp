#pragma once

#include <cstdint>

/// DuckDB's memory limit leaves out the values that functions build, and it cannot be interrupted
/// while it builds one, so repeat() or replace() could take all of a machine's memory. Its C API
/// takes no allocator. So the program stands in for the allocation functions that the library
/// imports, and refuses DuckDB's threads:
/// - what would take the large values that functions have built past a quarter of the memory limit;
/// - one value, or the lists of one batch of rows, of over a quarter of that;
/// - what would take the whole process past a budget.
/// Joins, sorts and aggregates thus keep all of the limit. DuckDB reports a refusal as being out of
/// memory. Linux only; elsewhere nothing is refused.
namespace rowtalk::duckdb {

/// Adds one file's memory limit to the process's budget for as long as it lives.
class Allowance {
 public:
  explicit Allowance(int64_t bytes);
  Allowance(const Allowance&) = delete;
  Allowance& operator=(const Allowance&) = delete;
  ~Allowance();

 private:
  int64_t bytes_;
};

/// Holds the calling thread to the budget for as long as it lives. DuckDB's own threads always are.
class Budgeted {
 public:
  Budgeted();
  Budgeted(const Budgeted&) = delete;
  Budgeted& operator=(const Budgeted&) = delete;
  ~Budgeted();

 private:
  bool was_budgeted_;
};

}  // namespace rowtalk::duckdb

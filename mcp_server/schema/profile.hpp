#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engines/engine.hpp"

namespace rowtalk {

/// What a sample of one table's rows showed.
struct Profile {
  struct Column {
    std::string name;
    std::string summary;  ///< What may be shown unasked; often "".
    std::string values;   ///< Its texts, each packed after its search key. Only for search.
    /// Its texts are titles or phrases, which share words with any request by chance.
    bool is_prose = false;
  };

  std::string size;  ///< Such as "about 12000 rows".
  std::vector<Column> columns;
  bool has_all_values = true;  ///< If not, the table has texts that `values` lacks.
};

struct ProfileLimits {
  int64_t rows;
  size_t value_bytes;
  Seconds time;
};

/// Reads a sample of `table`, which must be a real table that the role can read.
Profile profile_of(Engine& engine, const Table& table, const ProfileLimits& limits);

/// Hands each cell to a function, with the place of its column, until a deadline passes.
class CellSink : public RowSink {
 public:
  using Visitor = std::function<void(size_t column, const Cell& cell)>;

  CellSink(const Deadline& deadline, Visitor visit)
      : deadline_(deadline), visit_(std::move(visit)) {}

  void begin(std::span<const std::string_view> /*columns*/) override {}
  bool add(std::span<const Cell> row) override;

 private:
  Deadline deadline_;
  Visitor visit_;
};

/// Passes each cell of a query to `visit` until `deadline`, which replaces the engine's deadline.
/// Returns false if that cut the result short.
bool read_until(const Deadline& deadline, Engine& engine, const Statement& statement,
                const CellSink::Visitor& visit);

}  // namespace rowtalk

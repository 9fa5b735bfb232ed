#pragma once

#include <memory>

#include "engines/engine.hpp"
#include "guard.hpp"
#include "schema.hpp"

namespace rowtalk::sqlite {

/// What a captured write needs from the engine.
struct CaptureContext {
  std::shared_ptr<GuardedConnection> writer;
  const Grants& grants;
  /// The schema on a second connection, which goes on seeing the committed state. Called once the
  /// write lock is held.
  std::function<Schema&()> committed;
  /// Turns a failure of the SQL, at the given position, into what the user is told.
  std::function<Error(const SqliteError&, std::string_view sql, const std::string& position,
                      const Intent&)>
      explain;
  /// Called if the SQL made temporary objects, which a commit would let outlive the call.
  std::function<void()> retire_writer;
};

/// Runs `write` and works out its Delta. The hook says which rows were touched; SELECT on the
/// second connection says what they held, and SELECT on the writer what they hold now.
std::unique_ptr<Trial> capture(const CaptureContext& context, const Write& write, RowSink& rows);

}  // namespace rowtalk::sqlite

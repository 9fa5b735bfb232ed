rowtalk_library(sqlite
  HEADERS limits.hpp sqlite_engine.hpp threading.hpp
  SOURCES call_scope.cpp capture.cpp check.cpp connection.cpp counters.cpp cursor.cpp dangling.cpp
          errors.cpp explain.cpp flows.cpp guard.cpp limits.cpp literals.cpp mapping.cpp masking.cpp
          restore.cpp restore_schema.cpp returning.cpp row_diff.cpp row_store.cpp row_tracker.cpp
          sampling.cpp schema.cpp schema_diff.cpp secrets.cpp sqlite_engine.cpp stray_log.cpp
          threading.cpp usability.cpp user_sql.cpp versions.cpp visibility.cpp
  PUBLIC rowtalk::engines
  PRIVATE SQLiteCpp)
# sqlite3.h declares the pre-update hook only on request.
target_compile_definitions(rowtalk_sqlite PRIVATE SQLITE_ENABLE_PREUPDATE_HOOK)

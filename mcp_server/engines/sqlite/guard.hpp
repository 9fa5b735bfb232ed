#pragma once

#include <set>
#include <string>

#include "call_scope.hpp"
#include "connection.hpp"

namespace rowtalk::sqlite {

/// What SQLite asked permission for while it compiled some SQL. Names are in lower case.
struct Intent {
  std::set<std::string> written;  ///< Tables, other than by a trigger.
  std::set<std::string> written_by_trigger;
  std::set<std::string> reshaped;  ///< Tables dropped or altered.
  bool uses_temp = false;
  bool transaction_control = false;  ///< BEGIN, COMMIT or ROLLBACK. They compile to nothing.
};

/// The authorizer of a connection. It lets Rowtalk's own SQL through, and judges the rest.
class Guard {
 public:
  struct Rules {
    std::string schema_refusal;  ///< The reason to refuse a schema change; "" to allow one.
    bool allow_pragmas = true;   ///< Those that only read. No others ever pass.
  };

  /// While one of these lives, SQL on the connection is a user's.
  class Watch {
   public:
    Watch(Guard& guard, const Rules& rules);
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch() { guard_.watch_ = nullptr; }

    Intent& intent() { return intent_; }

    /// Throws `denied` if anything has been refused. SQLite itself says only "not authorized".
    void throw_if_refused() const;

   private:
    friend Guard;
    int judge(int action, const char* first, const char* second, const char* database,
              const char* trigger);
    int judge_pragma(const std::string& name, bool has_argument, bool has_database);
    int refuse(std::string reason);

    Guard& guard_;
    const Rules& rules_;
    Intent intent_;
    std::string refusal_;
  };

  /// Stays installed: to install an authorizer makes SQLite compile every statement again.
  explicit Guard(Connection& connection);
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;
  ~Guard();

 private:
  Connection& connection_;
  Watch* watch_ = nullptr;
};

/// A connection that runs users' SQL.
struct GuardedConnection {
  GuardedConnection(const std::string& path, const Deadline& deadline)
      : connection(path, deadline), guard(connection), scope(connection.handle()) {}

  Connection connection;
  Guard guard;
  CallScope scope;
};

}  // namespace rowtalk::sqlite

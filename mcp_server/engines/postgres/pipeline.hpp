#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "intake.hpp"
#include "link.hpp"
#include "result.hpp"

namespace rowtalk::postgres {

struct Parameter {
  std::optional<std::string> text;  ///< Nothing for NULL.
  Oid type = 0;                     ///< 0 leaves it to the server, as with a quoted literal.
};

/// One statement, with `$1` for the first of `params`.
struct Query {
  enum class Mode {
    once,
    kept,       ///< Worth keeping prepared, where the session is ours. Its params have no types.
    described,  ///< Compiled and not run. The Result has the types of its params and columns.
  };

  std::string sql;
  std::vector<Parameter> params;
  Mode mode = Mode::once;
};

/// Takes the rows of one of the queries as they arrive.
struct Stream {
  size_t query;
  /// Gets some rows at a time, and at least one Result even if there are none. To return false
  /// stops the server's work, and may leave the transaction failed.
  std::function<bool(Result& rows)> take;
};

/// One open link to a server, on which several queries cost one round trip. Whatever is thrown, it
/// is afterwards either ready for more or closed. An answer that Intake refuses closes it.
class Pipeline {
 public:
  explicit Pipeline(Link link) : link_(std::move(link)) {}

  pg_conn* link() const { return link_.get(); }  ///< Null once it is closed.
  void close();

  /// Without this, `Mode::kept` counts as `once`.
  void allow_kept_statements() { may_keep_ = true; }

  /// A Result for each. Throws ServerError for the first that fails, and the rest are skipped.
  std::vector<Result> run(std::span<const Query* const> queries, const Stream* stream,
                          const Deadline& deadline);

  /// Runs any number of statements without params, and returns the Result of the last.
  Result run_script(const std::string& sql, const Deadline& deadline);

  /// Whether the server has answered any part of the last request.
  bool was_answered() const { return was_answered_; }

  /// Whether something giant has come or gone. libpq keeps the room for it until the link is
  /// closed.
  bool is_swollen() const { return has_sent_giant_ || intake_.is_swollen(); }

 private:
  /// One message that the server answers.
  struct Step {
    size_t query;
    std::string prepares;  ///< The name that it gives to the query, if it only does that.
  };

  std::vector<Step> send(std::span<const Query* const> queries);
  void send(const Query& query, size_t index, std::vector<Step>& steps);
  bool collect(const Step& step, const Stream* stream, const Deadline& deadline, Result& last);
  Result next_result(const Deadline& deadline);
  bool wait_for_result(const Deadline& deadline);
  int take_in(int (*call)(pg_conn*));
  void abandon(bool is_pipelined, Seconds patience);
  bool drain(bool is_pipelined, const Deadline& deadline);
  void require(int success);
  [[noreturn]] void lose(const std::string& cause);

  Link link_;
  Intake intake_;
  bool may_keep_ = false;
  bool was_answered_ = false;
  bool has_sent_giant_ = false;
  std::unordered_map<std::string, std::string> kept_;  ///< Names of statements, by their SQL.
  size_t names_given_ = 0;
};

}  // namespace rowtalk::postgres

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rows/rows.hpp"
#include "servers/other_servers.hpp"

namespace rowtalk::servers {

enum class Consent {
  given,
  refused,
  unavailable,  ///< There is no person to ask.
};

// Tools of Rowtalk's server that are for programs, and that it does not list.
inline const mcp::Tool kBatch{.name = "batch"};
inline const mcp::Tool kListTables{.name = "list_tables", .read_only = true};

/// All the tools of a session: Rowtalk's, and then those of any other servers.
///
/// It has what it takes to call Rowtalk's safely: a read that the server dropped is tried once
/// more, a write never is, and the history settles what became of it.
class Toolbox {
 public:
  struct Settings {
    Address address;            ///< Of Rowtalk's server.
    int64_t confirm_above = 0;  ///< What a remote one is held to. A child has its own options.
    size_t max_bytes = 0;       ///< For a text that a model gets in one piece.
    std::vector<OtherServer> others;
  };

  /// Asks about a change to a database.
  using Ask = std::function<Consent(const std::string& preview)>;

  /// Starts the servers. Throws as Server's constructor does for Rowtalk's.
  Toolbox(const Settings& settings, Ask ask, Person& person, const Cancellation& cancellation);

  /// Those of Rowtalk's server.
  const std::string& instructions() const { return server_.instructions(); }
  const std::vector<mcp::Tool>& tools() const { return tools_; }
  const OtherServers& others() const { return others_; }
  size_t max_bytes() const { return max_bytes_; }

  /// Applies the changes that other servers have announced to their tools. True if `tools()`
  /// changed, which invalidates references into it. Throws only on cancellation.
  bool refresh_tools(const Cancellation& cancellation);

  /// The name of each database, as calls give it. One empty name if calls give none.
  const std::vector<std::string>& databases() const { return databases_; }

  /// Whether `tools` has one of that name.
  bool offers(std::string_view name) const;

  /// Throws an `invalid` Error that suggests the real names if there is no such tool.
  const mcp::Tool& tool(std::string_view name) const;

  /// `arguments` must be a JSON object, and `options` are for Rowtalk's own tools. A read that has
  /// passed on a notification is not tried again. Throws an Error only if the call did nothing: it
  /// was cancelled first, or Rowtalk's server cannot be reached.
  Outcome call(const mcp::Tool& tool, std::string_view arguments, const Cancellation& cancellation,
               mcp::CallOptions options = {});

  /// As `call`, for a tool of Rowtalk's, listed or not, on one of `databases`.
  Outcome call_on(const std::string& database, std::string_view name, const Json& arguments,
                  const Cancellation& cancellation, mcp::CallOptions options = {});

  /// As `call`, for a tool that the person chose. If Rowtalk's server does not offer it, that
  /// server is left to say why, and its words are thrown as an `invalid` Error.
  Outcome call_named(const std::string& name, std::string_view arguments,
                     const Cancellation& cancellation);

  /// Passes all the rows of `query` or `read_records` to `sink`, however many, and returns their
  /// number. Throws the server's error, or an Error if any are missing. If the sink throws, the
  /// call is cancelled and that is thrown on.
  int64_t read_whole(const mcp::Tool& tool, std::string_view arguments, rows::Sink& sink,
                     const Cancellation& cancellation, mcp::CallOptions options = {});

  /// As `call`, for another server's tool, with no cap on its result.
  Outcome call_other_whole(const mcp::Tool& tool, std::string_view arguments,
                           const Cancellation& cancellation) {
    return others_.call(tool.name, arguments, cancellation, true);
  }

  /// For `read_history`. It must outlive neither the toolbox nor `cancellation`.
  ListChanges history(const std::string& database, const Cancellation& cancellation);

 private:
  /// A write as it is about to be sent.
  struct Write {
    std::string tool;
    std::string database;
    std::optional<int64_t> newest_before;  ///< The number of the last change, if it is known.
  };

  Outcome read(const std::string& name, std::string_view arguments,
               const Cancellation& cancellation, mcp::CallOptions options);
  Outcome write(const std::string& name, std::string_view arguments,
                const Cancellation& cancellation, const mcp::CallOptions& options);
  std::optional<int64_t> newest_change(const std::string& database,
                                       const Cancellation& cancellation);
  Outcome investigate(const Write& write, const std::string& cause);

  Consent consent_ = Consent::given;  ///< The last answer during the present call.
  int64_t whole_reads_ = 0;
  int64_t confirm_above_;
  size_t max_bytes_;
  Server server_;
  std::vector<std::string> databases_;
  OtherServers others_;
  std::vector<mcp::Tool> tools_;
};

}  // namespace rowtalk::servers

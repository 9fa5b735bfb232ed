#include "pipeline.hpp"

#include <algorithm>

#include <poll.h>

#include "libpq.hpp"

namespace rowtalk::postgres {
namespace {

constexpr size_t kMostKept = 200;

/// To cancel takes a new connection, so unwanted rows get this long to end by themselves.
constexpr Seconds kTimeToEnd{0.01};
constexpr Seconds kTimeToObey{0.25};
constexpr Seconds kTimeToStop{2};

ExecStatusType status_of(const Result& result) { return pq().PQresultStatus(result.handle()); }

/// An error that libpq itself raised, or after which the server hangs up.
bool is_fatal(const Result& result) {
  const char* severity = pq().PQresultErrorField(result.handle(), PG_DIAG_SEVERITY_NONLOCALIZED);
  return severity == nullptr || std::string_view(severity) != "ERROR";
}

}  // namespace

std::vector<Result> Pipeline::run(std::span<const Query* const> queries, const Stream* stream,
                                  const Deadline& deadline) {
  deadline.check();
  was_answered_ = false;
  std::vector<Result> results(queries.size());
  bool is_wanted = true;
  try {
    const std::vector<Step> steps = send(queries);
    for (auto step = steps.begin(); is_wanted && step != steps.end(); ++step) {
      const bool streams =
          stream != nullptr && stream->query == step->query && step->prepares.empty();
      is_wanted = collect(*step, streams ? stream : nullptr, deadline, results[step->query]);
      if (!step->prepares.empty()) kept_[queries[step->query]->sql] = step->prepares;
    }
    if (is_wanted && !drain(true, deadline)) deadline.check();
  } catch (const ServerError&) {
    abandon(true, kTimeToStop);
    throw;
  } catch (...) {
    abandon(true, {});
    throw;
  }
  if (!is_wanted) abandon(true, kTimeToEnd);
  return results;
}

Result Pipeline::run_script(const std::string& sql, const Deadline& deadline) {
  deadline.check();
  was_answered_ = false;
  intake_.start_piece();
  Result last;
  try {
    require(pq().PQsendQuery(link(), sql.c_str()));
    collect({}, nullptr, deadline, last);
  } catch (const ServerError&) {
    abandon(false, kTimeToStop);
    throw;
  } catch (...) {
    abandon(false, {});
    throw;
  }
  return last;
}

void Pipeline::close() {
  link_.reset();
  intake_.release();
}

std::vector<Pipeline::Step> Pipeline::send(std::span<const Query* const> queries) {
  intake_.start_piece();
  const Intake::Turn turn(intake_);  // libpq reads whenever it cannot write.
  std::vector<Step> steps;
  require(pq().PQenterPipelineMode(link()));
  for (size_t i = 0; i < queries.size(); ++i) send(*queries[i], i, steps);
  require(pq().PQpipelineSync(link()));
  return steps;
}

void Pipeline::send(const Query& query, size_t index, std::vector<Step>& steps) {
  std::vector<const char*> values;
  std::vector<Oid> types;
  size_t bytes = query.sql.size();
  for (const Parameter& each : query.params) {
    values.push_back(each.text ? each.text->c_str() : nullptr);
    types.push_back(each.type);
    bytes += each.text ? each.text->size() : 0;
  }
  has_sent_giant_ = has_sent_giant_ || bytes > kGiantBytes;
  const auto count = static_cast<int>(values.size());
  const char* sql = query.sql.c_str();
  const bool keeps = may_keep_ && query.mode == Query::Mode::kept;
  const auto known = keeps ? kept_.find(query.sql) : kept_.end();
  if (query.mode == Query::Mode::described) {
    require(pq().PQsendPrepare(link(), "", sql, count, types.data()));
    steps.push_back({index});
    require(pq().PQsendDescribePrepared(link(), ""));
  } else if (known != kept_.end() || (keeps && names_given_ < kMostKept)) {
    const bool is_new = known == kept_.end();
    const std::string name = is_new ? fmt::format("rowtalk_{}", ++names_given_) : known->second;
    if (is_new) {
      require(pq().PQsendPrepare(link(), name.c_str(), sql, count, nullptr));
      steps.push_back({index, name});
    }
    require(
        pq().PQsendQueryPrepared(link(), name.c_str(), count, values.data(), nullptr, nullptr, 0));
  } else {
    require(pq().PQsendQueryParams(link(), sql, count, types.data(), values.data(), nullptr,
                                   nullptr, 0));
  }
  steps.push_back({index});
}

/// Takes the answers to one step. False if `stream` has had enough.
bool Pipeline::collect(const Step& step, const Stream* stream, const Deadline& deadline,
                       Result& last) {
  if (stream != nullptr) pq().PQsetSingleRowMode(link());
  for (Result result = next_result(deadline); result.handle() != nullptr;
       result = next_result(deadline)) {
    const ExecStatusType status = status_of(result);
    if (status == PGRES_FATAL_ERROR) {
      const ServerError error(result, step.query);
      if (is_fatal(result)) lose(error.said.empty() ? complaint_of(link()) : error.said);
      throw ServerError(error);
    }
    was_answered_ = true;
    if (stream == nullptr) {
      last = std::move(result);
      continue;
    }
    intake_.start_piece();
    if (!stream->take(result)) return false;
  }
  return true;
}

Result Pipeline::next_result(const Deadline& deadline) {
  while (!wait_for_result(deadline)) deadline.check();
  return Result(pq().PQgetResult(link()));
}

/// False if the deadline passes first.
bool Pipeline::wait_for_result(const Deadline& deadline) {
  while (pq().PQisBusy(link()) != 0) {
    if (deadline.passed()) return false;
    const int unsent = take_in(pq().PQflush);
    require(unsent >= 0 ? 1 : 0);
    if (pq().PQisBusy(link()) == 0) break;  // To flush may also read.
    pollfd socket{pq().PQsocket(link()), static_cast<short>(POLLIN | (unsent > 0 ? POLLOUT : 0))};
    // A cancellation does not wake this.
    const double wait = std::clamp(deadline.remaining().count() * 1000, 1.0, 20.0);
    ::poll(&socket, 1, static_cast<int>(wait));
    // Even if the socket is silent: before 15.19, libpq can leave the end of a TLS record unread.
    require(take_in(pq().PQconsumeInput));
  }
  return true;
}

/// Makes a call of libpq that may read.
int Pipeline::take_in(int (*call)(pg_conn*)) {
  try {
    intake_.check();
  } catch (const Error&) {
    // The rest of the message stands before any other answer. A server that is sending ends its
    // work when it finds nobody there.
    close();
    throw;
  }
  const Intake::Turn turn(intake_);
  return call(link());
}

/// Discards answers until the server is ready for more. False if the deadline passes first.
bool Pipeline::drain(bool is_pipelined, const Deadline& deadline) {
  while (wait_for_result(deadline)) {
    const Result result(pq().PQgetResult(link()));
    intake_.start_piece();
    require(pq().PQstatus(link()) == CONNECTION_OK ? 1 : 0);
    if (!is_pipelined && result.handle() == nullptr) return true;
    if (result.handle() != nullptr && status_of(result) == PGRES_PIPELINE_SYNC) {
      require(pq().PQexitPipelineMode(link()));
      return true;
    }
  }
  return false;
}

/// Ends the request in progress: by waiting, then by cancelling it, and at last by hanging up.
void Pipeline::abandon(bool is_pipelined, Seconds patience) {
  try {
    if (!link_ || drain(is_pipelined, Deadline(patience))) return;
    // A request to cancel is ignored if it arrives between two statements.
    const Deadline deadline(kTimeToStop);
    while (!deadline.passed() && request_cancel(link(), deadline)) {
      if (drain(is_pipelined, Deadline(kTimeToObey))) return;
    }
    close();
  } catch (const Error&) {
    close();
  }
}

void Pipeline::require(int success) {
  if (success == 0) lose(complaint_of(link()));
}

void Pipeline::lose(const std::string& cause) {
  close();
  if (cause.find(R"(got message type "t")") != std::string::npos) {
    fail(ErrorKind::invalid,
         "This version of libpq has a limit of 7,498 values in a statement whose types it must ask "
         "for. Send fewer, or update libpq.");
  }
  throw ConnectionLost(cause);
}

}  // namespace rowtalk::postgres

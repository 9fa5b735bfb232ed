#include "whole_result.hpp"

#include <algorithm>
#include <atomic>
#include <future>

#include "base/error.hpp"
#include "mcp/extensions.hpp"
#include "row_writer.hpp"
#include "spool.hpp"
#include "tools/database.hpp"

namespace rowtalk {
namespace {

/// Cancels work once it has gone for `patience` without a sign of life.
class Watchdog {
 public:
  Watchdog(Seconds patience, const Cancellation& parent)
      : cancellation_(&parent), thread_(&Watchdog::watch, this, patience, done_.get_future()) {}

  ~Watchdog() {
    done_.set_value();
    thread_.join();
  }

  void feed() { fed_.store(true, std::memory_order_relaxed); }
  bool has_fired() const { return fired_; }
  const Cancellation& cancellation() const { return cancellation_; }

 private:
  void watch(Seconds patience, const std::future<void>& done) {
    Deadline deadline(patience);
    while (done.wait_for(patience / 20) == std::future_status::timeout) {
      if (fed_.exchange(false)) deadline = Deadline(patience);
      if (!deadline.passed()) continue;
      fired_ = true;
      return cancellation_.request();
    }
  }

  Cancellation cancellation_;
  std::atomic<bool> fed_ = false;
  std::atomic<bool> fired_ = false;
  std::promise<void> done_;
  std::thread thread_;
};

/// A row is sent in one piece, of which there are several copies on its way.
void refuse_giant(std::span<const Cell> row) {
  constexpr size_t kMaxRowMiB = 128;
  constexpr size_t kEscapeBytes = 6;
  const auto has_long_escape = [](unsigned char byte) {
    return byte < ' ' && byte != '\n' && byte != '\r' && byte != '\t';
  };
  size_t bytes = 0;
  for (const Cell& cell : row) bytes += cell.bytes.size();
  if (bytes * kEscapeBytes <= kMaxRowMiB << 20) return;
  for (const Cell& cell : row) {
    if (cell.type != ValueType::text) continue;
    bytes += (kEscapeBytes - 1) * std::ranges::count_if(cell.bytes, has_long_escape);
  }
  if (bytes <= kMaxRowMiB << 20) return;
  fail(ErrorKind::invalid,
       "A row is over the limit of {} MiB, with its control characters spelt out. Read it in "
       "parts, with substr.",
       kMaxRowMiB);
}

class PieceWriter : public RowSink {
 public:
  PieceWriter(const Invocation& in, Watchdog& watchdog)
      : in_(in),
        watchdog_(watchdog),
        decimals_(decimals_for(in.call)),
        start_(fmt::format(R"({{"token":{},)", meta_count(in.call, mcp::kWholeKey).value_or(0))) {}

  void begin(std::span<const std::string_view> columns) override {
    head_ = start_ + opening_of(columns).substr(1);
    text_ = head_;
  }

  bool add(std::span<const Cell> row) override {
    constexpr size_t kPieceBytes = 128 << 10;
    watchdog_.feed();
    refuse_giant(row);
    if (text_.size() > head_.size()) text_ += ',';
    append_row(text_, row, std::numeric_limits<size_t>::max(), decimals_);
    ++rows_;
    if (text_.size() < head_.size() + kPieceBytes) return true;
    if (!spool_) {
      spool_.emplace(in_.context.database.source().state_folder,
                     std::bind_front(std::cref(in_.call.notify), mcp::kRowsNotification));
    }
    spool_->push(text_ += "]}", Deadline::never(&watchdog_.cancellation()));
    text_ = head_;
    return true;
  }

  /// The database is free by now, so the client may take as long as it likes.
  std::string finish() {
    if (spool_) spool_->drain(Deadline::never(&in_.call.cancellation));
    return text_.replace(0, start_.size(), "{") + closing_of(rows_);
  }

 private:
  const Invocation& in_;
  Watchdog& watchdog_;
  Decimals decimals_;
  std::string start_;
  std::string head_;  ///< What each piece has before its rows.
  std::string text_;
  size_t rows_ = 0;
  std::optional<Spool> spool_;
};

}  // namespace

bool wants_whole_result(const mcp::Call& call) {
  return meta_count(call, mcp::kWholeKey).has_value();
}

mcp::ToolResult read_whole(const Invocation& in, const Statement& statement) {
  Watchdog watchdog(in.context.timeout, in.call.cancellation);
  PieceWriter rows(in, watchdog);
  try {
    in.context.engine.start_call(Deadline::never(&watchdog.cancellation()));
    in.context.engine.read(statement, rows);
  } catch (const Error&) {
    if (!watchdog.has_fired()) throw;
    fail(ErrorKind::timeout, "No row came, or none could be sent, for {} s.",
         in.context.timeout.count());
  }
  return {rows.finish()};
}

}  // namespace rowtalk

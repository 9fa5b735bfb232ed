#include "change_call.hpp"

#include <memory>

#include "audit.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "changes/preview.hpp"
#include "engines/statement_error.hpp"
#include "json_values.hpp"
#include "mcp/extensions.hpp"
#include "no_match.hpp"
#include "rerun_command.hpp"
#include "row_writer.hpp"
#include "samples.hpp"
#include "schema/date_comparisons.hpp"

namespace rowtalk {
namespace {

constexpr const char* kRowsLeftOut = "The change is whole; read the rest.";

/// The members of an object, each followed by a comma.
std::string members_of(const Json& object) {
  std::string text = dump(object).substr(1);
  text.back() = ',';
  return text;
}

/// One call that wants to change the database, from its first try to its result.
class ChangeCall : public std::enable_shared_from_this<ChangeCall> {
 public:
  ChangeCall(const Invocation& in, Proposal proposal, StatementNamer name)
      : database_(in.context.database),
        context_(&in.context),
        proposal_(std::move(proposal)),
        name_(std::move(name)),
        decimals_(decimals_for(in.call)) {
    if (in.arguments.text("database").empty()) return;  // There is only one.
    heading_ = fmt::format("Database: {}\n", printable(database_.source().name));
  }

  mcp::Outcome dry_run(const Cancellation& cancellation) const {
    RowWriter rows = row_writer();
    const Verdict verdict =
        naming_failure([&] { return context_->write_path.preview(proposal_, rows, cancellation); });
    const Summary& summary = verdict.summary;
    Json result = {{"dry_run", true}};
    add_effect(result, summary.effect());
    result["undoable"] = summary.why_not_undoable.empty();
    if (!summary.why_not_undoable.empty()) result["why_not_undoable"] = summary.why_not_undoable;
    if (const auto stamps = summary.stamps(); !stamps.empty()) result["undoable_except"] = stamps;
    result["needs_approval"] = verdict.needs_approval;
    result["summary"] = headline(summary);
    const std::string members = members_of(result) + R"("samples":)";
    const size_t room =
        context_->limits.bytes - std::min(context_->limits.bytes, members.size() + 4);
    return result_of('{' + members + samples_json(summary, room, decimals_) + '}', summary,
                     cancellation);
  }

  mcp::Outcome begin(const mcp::Call& call) {
    return submit(std::nullopt, call.cancellation, [&](const Summary& summary) -> mcp::Outcome {
      if (call.can_ask) return question(summary, "");
      record(summary, "refused", "It needs approval, and the host cannot ask.");
      return declined(fmt::format(
          "{} That needs a person's approval, and this host cannot ask for it. Nothing was "
          "changed. Do not split the change into smaller ones or make it another way. Give the "
          "person this command, which shows them the change in a terminal and asks:\n{}",
          headline(summary), rerun_command(call, *context_)));
    });
  }

 private:
  using Ask = std::function<mcp::Outcome(const Summary&)>;

  RowWriter row_writer() const {
    return {context_->limits, [](size_t /*rows*/) { return kRowsLeftOut; }, decimals_};
  }

  Verdict naming_failure(const std::function<Verdict()>& work) const {
    try {
      return work();
    } catch (const StatementError& error) {
      fail(error.kind(), "{}: {}", name_(error.index()), error.what());
    }
  }

  mcp::ToolResult result_of(std::string text, const Summary& summary,
                            const Cancellation& cancellation) const {
    const auto* write = std::get_if<Write>(&proposal_.work);
    if (summary.changes_anything || write == nullptr) return {std::move(text)};
    return {with_hint(std::move(text), *context_, write->statements[0], cancellation)};
  }

  mcp::Outcome submit(std::optional<uint64_t> approved, const Cancellation& cancellation,
                      const Ask& ask) const {
    RowWriter rows = row_writer();
    const Verdict verdict = naming_failure(
        [&] { return context_->write_path.submit(proposal_, approved, rows, cancellation); });
    if (verdict.status == Verdict::Status::previewed) return ask(verdict.summary);

    for (const TableSummary& table : verdict.summary.tables)
      context_->describer.note_change(table.name);
    Json result;
    if (verdict.status == Verdict::Status::committed) result["change"] = verdict.change;
    add_effect(result, verdict.summary.effect());
    if (!verdict.summary.why_not_undoable.empty()) result["undoable"] = false;
    if (rows.has_result()) {
      if (auto text = rows.finish(members_of(result))) {
        return result_of(std::move(*text), verdict.summary, cancellation);
      }
      result.update({{"truncated", true}, {"note", kRowsLeftOut}});
    } else {
      const std::string members = members_of(result) + R"("samples":)";
      const size_t max_bytes =
          context_->limits.bytes - std::min(context_->limits.bytes, members.size() + 2);
      const std::string samples =
          format_committed_samples(verdict.summary, context_->engine, max_bytes, decimals_);
      if (!samples.empty()) return mcp::ToolResult{'{' + members + samples + '}'};
    }
    return result_of(dump(result), verdict.summary, cancellation);
  }

  mcp::Outcome question(const Summary& summary, std::string_view preface) {
    auto resume = [self = shared_from_this(), summary](mcp::Answer answer,
                                                       const Cancellation& cancellation) {
      return audited(
          self->database_, cancellation, true, [&] { return self->proposal_.origin; },
          [&](ToolContext& context) {
            self->context_ = &context;
            return self->resume(summary, answer, cancellation);
          });
    };
    return mcp::Question{
        std::string(preface) + heading_ + preview_text(summary, proposal_.origin.sql),
        std::move(resume)};
  }

  mcp::Outcome resume(const Summary& shown, mcp::Answer answer, const Cancellation& cancellation) {
    if (answer == mcp::Answer::yes) {
      return submit(shown.fingerprint, cancellation, [&](const Summary& now) {
        return question(now, "The data has changed since the last preview.\n");
      });
    }
    const char* reason = answer == mcp::Answer::no ? "The person declined this change."
                                                   : "The person did not answer, which means no.";
    record(shown, "declined", reason);
    return declined(
        fmt::format("{} Nothing was changed. That is their decision: do not try again, split it or "
                    "find another way. What was declined: {}",
                    reason, headline(shown)));
  }

  static mcp::ToolResult declined(std::string text) {
    return {std::move(text), ErrorKind::declined};
  }

  void record(const Summary& summary, const char* outcome, const char* reason) const {
    context_->write_path.record({{}, proposal_.origin, summary.effect(), outcome, reason});
  }

  Database& database_;
  ToolContext* context_;  ///< That of the present step: none is held while a person thinks.
  Proposal proposal_;
  StatementNamer name_;
  Decimals decimals_;
  std::string heading_;
};

}  // namespace

std::string record_name(size_t index) { return fmt::format("Record {}", index + 1); }

mcp::Outcome propose_change(const Invocation& in, std::string sql, std::variant<Write, Undo> work,
                            StatementNamer name) {
  if (const auto* write = std::get_if<Write>(&work)) {
    const std::string message = check_date_comparisons(
        in.context.engine, write->statements, ProbeDepth::longer_scan, in.call.cancellation);
    if (!message.empty()) throw Error(ErrorKind::invalid, message);
  }
  const auto change = std::make_shared<ChangeCall>(
      in,
      Proposal{{in.context.grants.role, in.call.host, in.call.tool, std::move(sql)},
               std::move(work),
               meta_count(in.call, mcp::kConfirmAboveKey)},
      std::move(name));
  return in.arguments.flag("dry_run") ? change->dry_run(in.call.cancellation)
                                      : change->begin(in.call);
}

}  // namespace rowtalk

#pragma once

#include <ctime>
#include <string>
#include <string_view>

#include "session.hpp"

/// What the person is told of calls and their outcomes.
namespace rowtalk::commands {

/// One line on stderr, under the program's name.
void report_problem(terminal::Terminal& terminal, std::string_view message);

/// Such as "change 3", or among several databases "change 3 of shop".
std::string title_of(const servers::Change& change);

/// Says what was committed and how to undo it.
void report_commit(Session& session, const servers::Change& change);

/// Says on stderr what a call committed or why it failed, and returns the status for that.
Status conclude(Session& session, const servers::Outcome& outcome);

/// A tool's result as one line of JSON. If it is JSON already, no number in it is rewritten.
std::string as_json(std::string_view result);

std::string in_local_time(std::time_t moment);

/// `text` as a short line: its white space closed up, its controls escaped and its end cut off.
std::string in_brief(std::string_view text, size_t max_bytes);

}  // namespace rowtalk::commands

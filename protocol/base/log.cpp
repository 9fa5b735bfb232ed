#include "base/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "base/text.hpp"

namespace rowtalk::log {
namespace {

spdlog::logger& logger() {
  static spdlog::logger instance("rowtalk", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  return instance;
}

void write(spdlog::level::level_enum level, std::string_view message) {
  if (logger().should_log(level)) logger().log(level, printable(message));
}

}  // namespace

void start(std::string_view program, bool verbose) {
  logger().set_pattern(std::string(program) + ": %l: %v");
  logger().set_level(verbose ? spdlog::level::debug : spdlog::level::warn);
}

void debug(std::string_view message) { write(spdlog::level::debug, message); }
void warn(std::string_view message) { write(spdlog::level::warn, message); }

}  // namespace rowtalk::log

#include "net/event_stream.hpp"

#include "support/checks.hpp"

namespace rowtalk::net {
namespace {

/// The events of `bytes`, fed `step` bytes at a time, as "name<data>" each.
std::string events_of(std::string_view bytes, size_t step) {
  std::string seen;
  EventStream stream([&](std::string_view name, std::string_view data) {
    seen.append(name).append("<").append(data).append(">");
  });
  for (size_t at = 0; at < bytes.size(); at += step) stream.feed(bytes.substr(at, step));
  stream.finish();
  return seen;
}

TEST_CASE("events are the same wherever the bytes are cut") {
  constexpr std::string_view kStream =
      "\xef\xbb\xbf"
      "data: blåbær 🫐\n\n"
      ": keep-alive\n\n"
      "data:one\r\ndata:  two\r\n\r\n"
      "event: ping\n\n"
      "event: error\rid: 7\rdata: {}\r\r"
      "data: last\n";
  for (size_t step = 1; step <= kStream.size(); ++step) {
    CHECK(events_of(kStream, step) == "<blåbær 🫐><one\n two>error<{}><last>");
  }
}

TEST_CASE("fields are read as the HTML standard has it") {
  using namespace std::literals;
  CHECK(events_of("data\ndata: a\ndata\n\ndata:\n\n\xef\xbb\xbf"
                  "data: b\n\n",
                  1) == "<\na\n>");
  EventStream stream([](std::string_view, std::string_view) {});
  stream.feed("id: 1\nretry: 500\n\nid: 2\0\nretry: 7s\n\n"sv);
  CHECK(stream.last_id() == "1");
  CHECK(stream.retry() == Seconds(0.5));
}

TEST_CASE("a line that the connection cut short is no event") {
  CHECK(events_of("data: whole\n\ndata: {\"sql\":\"DELETE FROM t", 1) == "<whole>");
}

}  // namespace
}  // namespace rowtalk::net

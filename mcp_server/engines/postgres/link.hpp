#pragma once

#include <memory>
#include <string>

#include "base/deadline.hpp"

struct pg_conn;

/// The calls of libpq that block on the network, made so that a Deadline can end the wait.
namespace rowtalk::postgres {

struct LinkCloser {
  void operator()(pg_conn* link) const;
};

using Link = std::unique_ptr<pg_conn, LinkCloser>;

/// Connects as libpq does, but gives up after 10 s unless told otherwise. Throws `invalid` for a
/// URL that cannot be read and `failed` for the rest. No message holds any part of the password.
Link connect(const std::string& url, const Deadline& deadline);

/// `postgresql://host:port/database`, whatever the spelling, account and options of the URL.
std::string location_of(pg_conn* link);

/// Asks the server to stop what it is doing. False if the request may still be on its way, and so
/// could stop a later statement.
bool request_cancel(pg_conn* link, const Deadline& deadline);

/// The last complaint of libpq, on one line.
std::string complaint_of(pg_conn* link);

}  // namespace rowtalk::postgres

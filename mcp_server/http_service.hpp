#pragma once

#include <string>

#include "http/serve.hpp"
#include "policy/config.hpp"
#include "service.hpp"

namespace CLI {
class App;
}

namespace rowtalk {

/// Declares `--http` and the options that go with it. `rowtalk` does not take these.
void add_http_options(CLI::App& app, http::Options& options);

/// Serves until a signal stops it: a role for each token in `config`, or, if it has none, `role`
/// for a new token. The URL, and a token made here, are printed on stderr.
void serve_http(const http::Options& options, const Config& config, const std::string& role,
                Service& service);

}  // namespace rowtalk

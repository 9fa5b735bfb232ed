#pragma once

#include <string>
#include <string_view>

#include "engines/engine.hpp"

namespace rowtalk {

/// Builds a statement whose values are all bound, and beside it the same SQL with the values
/// written in, which is only ever shown: in a preview, and in the journal.
class SqlBuilder {
 public:
  /// Text that holds no user's value, and names only as `quote_name` gives them.
  SqlBuilder& sql(std::string_view text) {
    statement_.sql += text;
    shown_ += text;
    return *this;
  }

  SqlBuilder& value(Value value) {
    constexpr size_t kMaxShownBytes = 200;
    statement_.sql += '?';
    shown_ += display(value.view(), kMaxShownBytes);
    statement_.params.push_back(std::move(value));
    return *this;
  }

  Statement& statement() { return statement_; }
  const std::string& shown() const { return shown_; }

 private:
  Statement statement_{.is_built = true};
  std::string shown_;
};

}  // namespace rowtalk

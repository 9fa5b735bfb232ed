#pragma once

#include <string>

#include "base/json.hpp"
#include "rows/decoder.hpp"
#include "terminal/styled.hpp"

namespace rowtalk::test {

/// The lines as a screen would get them, after an empty one so that raw strings read well.
inline std::string shown(const terminal::Lines& lines, bool colour = false) {
  return '\n' + render(lines, colour);
}

/// Gives `sink` a result. Both texts are what stands between the brackets of its JSON.
inline void feed(rows::Sink& sink, const std::string& columns, const std::string& rows) {
  rows::Decoder(sink).finish(
      fmt::format(R"({{"columns":[{}],"rows":[{}],"row_count":{},"truncated":false}})", columns,
                  rows, parse_json('[' + rows + ']').size()));
}

}  // namespace rowtalk::test

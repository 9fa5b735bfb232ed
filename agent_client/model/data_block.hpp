#pragma once

#include <string>
#include <string_view>

namespace rowtalk::model {

/// `text` between `<tag>` and `</tag>`, for data that has to travel in one of the person's
/// messages. The text cannot end the block or the message: a `<` that could begin a tag, or a
/// control token such as `<|im_end|>`, is spelt `\u003c`, which in JSON is the same value.
std::string data_block(std::string_view tag, std::string_view text);

}  // namespace rowtalk::model

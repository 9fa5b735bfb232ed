#include "base/json_text.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "base/json.hpp"
#include "base/text.hpp"

namespace rowtalk {
namespace {

/// How one byte is written. Every entry is copied whole and the output then moves on by `length`,
/// which leaves the loop without a branch to mispredict: results are dense with quotes.
struct alignas(8) Spelling {
  std::array<char, 7> bytes;
  uint8_t length;
};

constexpr std::array<Spelling, 256> kSpellings = [] {
  constexpr std::string_view kHex = "0123456789abcdef";
  std::array<Spelling, 256> table{};
  for (size_t byte = 0; byte < table.size(); ++byte) {
    table[byte] = byte < 0x20 ? Spelling{{'\\', 'u', '0', '0', kHex[byte / 16], kHex[byte % 16]}, 6}
                              : Spelling{{static_cast<char>(byte)}, 1};
  }
  table['"'] = {{'\\', '"'}, 2};
  table['\\'] = {{'\\', '\\'}, 2};
  table['\n'] = {{'\\', 'n'}, 2};
  table['\r'] = {{'\\', 'r'}, 2};
  table['\t'] = {{'\\', 't'}, 2};
  return table;
}();

/// Whether `text` is ASCII with nothing to escape, as most stored text is. Looks at 8 bytes at
/// once.
bool is_plain(std::string_view text) {
  const auto every_byte = [](uint64_t byte) { return byte * 0x0101010101010101; };
  const auto is_special = [&](uint64_t word) {
    // A byte that is below what is subtracted from it sets its top bit, as one beyond ASCII has.
    return ((word | (word - every_byte(' ')) | ((word ^ every_byte('"')) - every_byte(1)) |
             ((word ^ every_byte('\\')) - every_byte(1))) &
            every_byte(0x80)) != 0;
  };
  uint64_t word = every_byte(' ');
  if (text.size() < sizeof word) {
    for (const char letter : text) word = word << 8 | static_cast<unsigned char>(letter);
    return !is_special(word);
  }
  for (size_t at = 0; at < text.size(); at += sizeof word) {
    std::memcpy(&word, text.data() + std::min(at, text.size() - sizeof word), sizeof word);
    if (is_special(word)) return false;
  }
  return true;
}

}  // namespace

bool try_append_json_string(std::string& out, std::string_view text) {
  if (is_plain(text)) {
    (out += '"').append(text) += '"';
    return true;
  }
  constexpr size_t kBlock = 1024;
  std::array<char, (kBlock + 2) * sizeof(Spelling)> buffer;
  const size_t start = out.size();
  unsigned char all_bits = 0;
  char* end = buffer.data();
  *end++ = '"';
  for (std::string_view rest = text;; rest.remove_prefix(kBlock)) {
    for (const char letter : rest.substr(0, kBlock)) {
      const auto byte = static_cast<unsigned char>(letter);
      all_bits |= byte;
      std::memcpy(end, &kSpellings[byte], sizeof(Spelling));
      end += kSpellings[byte].length;
    }
    if (rest.size() <= kBlock) break;
    out.append(buffer.data(), static_cast<size_t>(end - buffer.data()));
    end = buffer.data();
  }
  *end++ = '"';
  out.append(buffer.data(), static_cast<size_t>(end - buffer.data()));
  if (all_bits < 0x80 || is_utf8(text)) return true;
  out.resize(start);
  return false;
}

void append_json_string(std::string& out, std::string_view text) {
  if (!try_append_json_string(out, text)) out += dump(Json(text));
}

}  // namespace rowtalk

#include "parser.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include <pg_query.h>
#include <pthread.h>
#include <sys/mman.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "engines/shared_library.hpp"
#include "engines/sql_checks.hpp"

namespace rowtalk::postgres {
namespace {

constexpr size_t kMaxSqlMiB = 16;

/// libpg_query recurses without a check, once for each term of a chain such as 1+1+1.
constexpr size_t kStackPerByte = 256;
constexpr size_t kStackAtHand = 256 << 10;

struct Library {
  Library() {
    const SharedLibrary library({"PostgreSQL",
                                 {ROWTALK_LIBPG_QUERY_SONAME},
                                 "ROWTALK_LIBPG_QUERY",
                                 "install libpg_query (on Debian, the package libpg-query1504.0)"});
    library.bind(parse, "pg_query_parse");
    library.bind(free_parsed, "pg_query_free_parse_result");
    library.bind(scan, "pg_query_scan");
    library.bind(free_scanned, "pg_query_free_scan_result");
  }

  decltype(&pg_query_parse) parse = nullptr;
  decltype(&pg_query_free_parse_result) free_parsed = nullptr;
  decltype(&pg_query_scan) scan = nullptr;
  decltype(&pg_query_free_scan_result) free_scanned = nullptr;
};

const Library& library() {
  static const Library kLibrary;
  return kLibrary;
}

/// Long SQL is parsed on a stack of its own, which takes memory only as far as it is used.
PgQueryParseResult parse_with_room(const std::string& sql) {
  struct Job {
    const Library& functions;
    const char* sql;
    PgQueryParseResult result;
  } job{library(), sql.c_str(), {}};
  if (sql.size() * kStackPerByte <= kStackAtHand) return job.functions.parse(job.sql);

  const size_t size = ((sql.size() * kStackPerByte >> 20) + 2) << 20;
  void* stack = ::mmap(nullptr, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (stack == MAP_FAILED)
    fail(ErrorKind::failed, "There is too little memory to parse so much SQL.");
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack, size);
  const auto work = [](void* given) -> void* {
    Job& own = *static_cast<Job*>(given);
    own.result = own.functions.parse(own.sql);
    return nullptr;
  };
  pthread_t thread{};
  const bool has_started = pthread_create(&thread, &attributes, work, &job) == 0;
  if (has_started) pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  ::munmap(stack, size);
  if (!has_started) fail(ErrorKind::failed, "No thread can be started to parse the SQL.");
  return job.result;
}

SyntaxError error_in(std::string_view sql, const PgQueryError& error) {
  size_t line = 1;
  int characters = 0;
  for (const char byte : sql) {
    if ((byte & 0xc0) != 0x80 && ++characters >= error.cursorpos) break;
    if (byte == '\n') ++line;
  }
  const bool has_lines = trim(sql).find('\n') != std::string_view::npos && error.cursorpos > 0;
  return SyntaxError(fmt::format("SQL error{}: {}.",
                                 has_lines ? fmt::format(" in line {}", line) : "",
                                 abbreviate(error.message, 200)));
}

uint64_t take_varint(std::string_view& bytes) {
  uint64_t number = 0;
  for (int shift = 0; !bytes.empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(bytes[0]);
    bytes.remove_prefix(1);
    number |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) break;
  }
  return number;
}

/// Where each token starts, from the ScanResult of pg_query.proto: its field 2 is a token, whose
/// first field, left out if it is 0, is that.
std::vector<size_t> token_starts(std::string_view message) {
  constexpr uint64_t kTokenTag = (2 << 3) | 2;
  constexpr uint64_t kStartTag = 1 << 3;
  std::vector<size_t> starts;
  while (!message.empty()) {
    const uint64_t tag = take_varint(message);
    const uint64_t value = take_varint(message);
    if (tag != kTokenTag) continue;
    std::string_view token = message.substr(0, value);
    message.remove_prefix(token.size());
    starts.push_back(take_varint(token) == kStartTag ? take_varint(token) : 0);
  }
  return starts;
}

Token::Kind kind_of(std::string_view token) {
  if (token.ends_with('"')) return Token::Kind::quoted_name;
  if (token.ends_with('\'') || token.starts_with('$')) return Token::Kind::string;
  const auto first = static_cast<unsigned char>(token[0]);
  return first >= 0x80 || first == '_' || std::isalpha(first) != 0 ? Token::Kind::word
                                                                   : Token::Kind::symbol;
}

}  // namespace

int grammar_version() { return PG_VERSION_NUM / 10000; }

/// Takes the events of nlohmann's parser.
class ParseTree::Builder {
 public:
  explicit Builder(ParseTree& tree) : tree_(tree) {}

  bool null() { return add(""); }
  bool boolean(bool value) { return add(value ? "true" : "false"); }
  bool number_integer(int64_t value) { return add(std::to_string(value)); }
  bool number_unsigned(uint64_t value) { return add(std::to_string(value)); }
  bool number_float(double /*value*/, const std::string& text) { return add(text); }
  bool string(const std::string& value) { return add(value); }
  static bool binary(Json::binary_t& /*value*/) { return false; }
  bool start_array(size_t /*size*/) { return open(); }
  bool start_object(size_t /*size*/) { return open(); }
  bool end_array() { return close(); }
  bool end_object() { return close(); }

  bool key(const std::string& name) {
    is_place_ = name == "location";
    key_ = name;
    return true;
  }

  static bool parse_error(size_t /*position*/, const std::string& /*token*/,
                          const std::exception& /*error*/) {
    return false;
  }

 private:
  bool add(std::string_view text) {
    // Places are a fifth of the tree, and of no use.
    if (!std::exchange(is_place_, false) || text.empty()) {
      tree_.entries_.push_back(
          {static_cast<uint32_t>(tree_.texts_.size()), static_cast<uint32_t>(key_.size()),
           static_cast<uint32_t>(text.size()), static_cast<uint32_t>(tree_.entries_.size() + 1)});
      tree_.texts_.append(key_).append(text);
    }
    key_.clear();
    return true;
  }

  bool open() {
    open_.push_back(tree_.entries_.size());
    return add("");
  }

  bool close() {
    tree_.entries_[open_.back()].end = static_cast<uint32_t>(tree_.entries_.size());
    open_.pop_back();
    return true;
  }

  ParseTree& tree_;
  std::string key_;
  bool is_place_ = false;
  std::vector<size_t> open_;
};

ParseTree::ParseTree(const std::string& sql) {
  if (sql.size() > kMaxSqlMiB << 20) {
    fail(ErrorKind::invalid, "The SQL is over the limit of {} MiB. Send it in parts.", kMaxSqlMiB);
  }
  refuse_nul_or_excess(sql, Lexis::postgres);
  PgQueryParseResult result = parse_with_room(sql);
  const auto release = [](PgQueryParseResult* owned) { library().free_parsed(*owned); };
  const std::unique_ptr<PgQueryParseResult, decltype(release)> owner(&result, release);
  if (result.error != nullptr) throw error_in(sql, *result.error);
  const std::string_view json = result.parse_tree;
  entries_.reserve(json.size() / 12);
  Builder builder(*this);
  if (!Json::sax_parse(json.begin(), json.end(), &builder)) {
    throw SyntaxError("SQL error: it has text that is not UTF-8. Send such bytes as a param.");
  }
}

std::string_view ParseTree::Node::key() const {
  if (!*this) return {};
  const Entry& entry = tree_->entries_[place_];
  return std::string_view(tree_->texts_).substr(entry.start, entry.key_size);
}

std::string_view ParseTree::Node::text() const {
  if (!*this) return {};
  const Entry& entry = tree_->entries_[place_];
  return std::string_view(tree_->texts_).substr(entry.start + entry.key_size, entry.text_size);
}

size_t ParseTree::Node::number() const {
  size_t value = 0;
  std::from_chars(text().begin(), text().end(), value);
  return value;
}

ParseTree::Node ParseTree::Node::operator[](std::string_view key) const {
  if (!*this) return *this;
  for (size_t child = place_ + 1; child < end(); child = at(child).end()) {
    if (at(child).key() == key) return at(child);
  }
  return at(SIZE_MAX);
}

std::vector<ParseTree::Node> ParseTree::Node::children() const {
  std::vector<Node> nodes;
  if (!*this) return nodes;
  for (size_t child = place_ + 1; child < end(); child = at(child).end())
    nodes.push_back(at(child));
  return nodes;
}

std::vector<Token> scan(const std::string& sql) {
  PgQueryScanResult result = library().scan(sql.c_str());
  const auto release = [](PgQueryScanResult* owned) { library().free_scanned(*owned); };
  const std::unique_ptr<PgQueryScanResult, decltype(release)> owner(&result, release);
  if (result.error != nullptr) throw error_in(sql, *result.error);
  std::vector<size_t> starts = token_starts({result.pbuf.data, result.pbuf.len});
  starts.push_back(sql.size());
  std::vector<Token> tokens;
  for (size_t i = 0; i + 1 < starts.size(); ++i) {
    std::string_view text = std::string_view(sql).substr(starts[i], starts[i + 1] - starts[i]);
    text = text.substr(0, text.find_last_not_of(" \t\n\r\f") + 1);
    if (!text.empty() && comment_length(text, Lexis::postgres) == 0)
      tokens.push_back({kind_of(text), text});
  }
  return tokens;
}

}  // namespace rowtalk::postgres

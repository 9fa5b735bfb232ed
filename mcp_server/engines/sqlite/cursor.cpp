#include "cursor.hpp"

#include <sqlite3.h>

#include "connection.hpp"
#include "engines/packing.hpp"
#include "sqlite/limits.hpp"

namespace rowtalk::sqlite {
namespace {

std::string_view bytes_of(sqlite3_value* value, const void* data) {
  const auto size = static_cast<size_t>(sqlite3_value_bytes(value));
  return {static_cast<const char*>(data), size};
}

/// False for UTF-16 text with half a surrogate pair, U+FFFE or U+FFFF, which SQLite would change on
/// the way to UTF-8 and back.
bool survives_utf8(sqlite3_value* value) {
  if (sqlite3_value_type(value) != SQLITE_TEXT) return true;
  const auto* units = static_cast<const char16_t*>(sqlite3_value_text16(value));
  bool in_pair = false;
  for (const char16_t unit :
       std::span(units, static_cast<size_t>(sqlite3_value_bytes16(value)) / 2)) {
    if (in_pair != ((unit & 0xfc00) == 0xdc00) || unit >= 0xfffe) return false;
    in_pair = (unit & 0xfc00) == 0xd800;
  }
  return !in_pair;
}

}  // namespace

Cell cell_of(sqlite3_value* value) {
  switch (sqlite3_value_type(value)) {
    case SQLITE_INTEGER:
      return Cell::of_integer(sqlite3_value_int64(value));
    case SQLITE_FLOAT:
      return Cell::of_real(sqlite3_value_double(value));
    case SQLITE_TEXT: {
      const unsigned char* text = sqlite3_value_text(value);
      if (text == nullptr) throw SqliteError(SQLITE_NOMEM, "out of memory");
      return Cell::of_text(bytes_of(value, text));
    }
    case SQLITE_BLOB: {
      if (sqlite3_value_bytes(value) == 0) return Cell::of_blob({});
      const void* blob = sqlite3_value_blob(value);  // This is when a zeroblob takes its memory.
      if (blob == nullptr) throw SqliteError(SQLITE_NOMEM, "out of memory");
      return Cell::of_blob(bytes_of(value, blob));
    }
    default:
      return {};
  }
}

void Cursor::bind(int index, const Cell& cell) {
  // A null pointer would bind NULL, not an empty value.
  const char* bytes = cell.bytes.empty() ? "" : cell.bytes.data();
  const int code = [&] {
    switch (cell.type) {
      case ValueType::integer:
        return sqlite3_bind_int64(handle(), index, cell.integer);
      case ValueType::real:
        return sqlite3_bind_double(handle(), index, cell.real);
      case ValueType::text:
        return sqlite3_bind_text64(handle(), index, bytes, cell.bytes.size(), SQLITE_STATIC,
                                   SQLITE_UTF8);
      case ValueType::blob:
        return sqlite3_bind_blob64(handle(), index, bytes, cell.bytes.size(), SQLITE_STATIC);
      default:
        return sqlite3_bind_null(handle(), index);
    }
  }();
  if (code != SQLITE_OK) connection_->throw_last_error();
}

bool Cursor::next() {
  const StepLimit limit(connection_->deadline());
  connection_->mapping_.start_step();
  const int code = sqlite3_step(handle());
  if ((code != SQLITE_ROW && code != SQLITE_DONE) || connection_->has_lost_pages()) {
    connection_->throw_last_error();
  }
  return code == SQLITE_ROW;
}

void Cursor::reset() {
  if (!statement_) return;
  sqlite3_reset(handle());
  sqlite3_clear_bindings(handle());
}

int Cursor::column_count() const { return sqlite3_column_count(handle()); }

Cell Cursor::cell(int column) const { return cell_of(sqlite3_column_value(handle(), column)); }

void Cursor::pack_row(std::string& image) const {
  image.clear();
  for (int i = 0, count = column_count(); i < count; ++i) {
    sqlite3_value* value = sqlite3_column_value(handle(), i);
    if (connection_->is_utf16_ && !survives_utf8(value)) connection_->has_lost_text_ = true;
    pack(image, cell_of(value));
  }
}

}  // namespace rowtalk::sqlite

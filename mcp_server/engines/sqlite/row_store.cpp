#include "row_store.hpp"

#include "base/text.hpp"
#include "engines/packing.hpp"

namespace rowtalk::sqlite {

RowStore::RowStore(Connection& connection, const std::string& table, const Layout& layout)
    : connection_(connection), layout_(layout) {
  const std::string name = in_main(table);
  const std::string columns = quote_names(layout_.columns);
  const std::string by_key = " WHERE " + key_condition();
  select_all_ = fmt::format("SELECT {} FROM {}", columns, name);
  select_one_ = select_all_ + by_key;
  delete_one_ = "DELETE FROM " + name + by_key;
  insert_one_ = insert_sql(table, layout_);
}

std::vector<Cell> RowStore::key_of(std::string_view image) const {
  const std::vector<Cell> row = unpack(image);
  std::vector<Cell> key;
  key.reserve(layout_.key.size());
  for (const Layout::KeyPart& part : layout_.key) key.push_back(row.at(part.column));
  return key;
}

std::string RowStore::identity_of(std::string_view image) const {
  const std::vector<Cell> row = unpack(image);
  std::string identity;
  for (const size_t column : layout_.identity) {
    if (row.at(column).is_null()) return {};
    pack(identity, row[column]);
  }
  return identity;
}

std::string RowStore::key_condition(std::string_view alias) const {
  std::vector<std::string> parts;
  parts.reserve(layout_.key.size());
  for (const Layout::KeyPart& part : layout_.key) {
    const std::string collation =
        layout_.without_rowid ? " COLLATE " + quote_name(part.collation) : "";
    parts.push_back(
        fmt::format("{}{} = ?{}", alias, quote_name(layout_.columns[part.column]), collation));
  }
  return join(parts, " AND ");
}

bool RowStore::fetch(Key key, std::string& image) const {
  image.clear();
  if (Cursor row = connection_.query(select_one_, key); row.next()) row.pack_row(image);
  return !image.empty();
}

void RowStore::for_each(const std::function<void(std::string_view)>& visit) const {
  std::string image;
  for (Cursor rows = connection_.query(select_all_); rows.next();) {
    rows.pack_row(image);
    visit(image);
  }
}

void RowStore::remove(Key key) const { connection_.query(delete_one_, key).next(); }

void RowStore::insert(std::span<const Cell> row) const {
  connection_.query(insert_one_, row).next();
}

int64_t count_rows(Connection& connection, std::string_view table, int64_t at_most) {
  if (at_most < 0) return connection.number("SELECT count(*) FROM " + in_main(table));
  return connection.number(
      fmt::format("SELECT count(*) FROM (SELECT 1 FROM {} LIMIT ?)", in_main(table)),
      {Cell::of_integer(at_most)});
}

std::string digest_of(Connection& connection, const std::string& sql) {
  uint64_t sum = 0;
  std::string image;
  for (Cursor rows = connection.query(sql); rows.next();) {
    rows.pack_row(image);
    const uint64_t hash = lasting_hash(image);
    sum += hash ^ (hash >> 32);  // Or the changes to two rows' last bytes could cancel out.
  }
  return fmt::format("{:x}", sum);
}

}  // namespace rowtalk::sqlite

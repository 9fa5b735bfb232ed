#include "counters.hpp"

#include "engines/packing.hpp"
#include "row_store.hpp"

namespace rowtalk::sqlite {
namespace {

/// An image is a rowid, the names of what it describes, and a figure.
std::string subject_of(std::string_view image) {
  const std::vector<Cell> cells = unpack(image);
  std::string subject;
  for (size_t i = 1; i + 1 < cells.size(); ++i) pack(subject, cells[i]);
  return subject;
}

/// What `entries` says of `subject`, wherever in the table it stands.
Cell figure_in(const std::map<std::string, std::string>& entries, const std::string& subject) {
  const auto found = entries.find(subject);
  return found == entries.end() ? Cell() : unpack(found->second).back();
}

}  // namespace

CounterRestorer::CounterRestorer(Schema& schema, std::string table)
    : table_(std::move(table)), found_(read(schema)) {}

CounterRestorer::Entries CounterRestorer::read(Schema& schema) const {
  Entries entries;
  if (const Layout* layout = schema.layout(table_)) {
    RowStore(schema.connection(), table_, *layout).for_each([&](std::string_view image) {
      entries.emplace(subject_of(image), image);
    });
  }
  return entries;
}

void CounterRestorer::plan(const RowDelta& row) {
  if (!row.before.empty()) leaving_.emplace(subject_of(row.before), row.before);
  if (!row.after.empty()) coming_.emplace(subject_of(row.after), row.after);
}

void CounterRestorer::apply(Schema& schema) {
  const Layout* layout = schema.layout(table_);
  if (layout == nullptr) return;
  const auto untouched = [&](const std::string& subject) {
    return figure_in(found_, subject) == figure_in(leaving_, subject);
  };
  Entries wanted = found_;
  std::erase_if(wanted, [&](const auto& entry) { return untouched(entry.first); });
  for (const auto& [subject, image] : coming_) {
    if (untouched(subject)) wanted[subject] = image;
  }

  const RowStore store(schema.connection(), table_, *layout);
  for (const auto& [subject, image] : read(schema)) {
    const auto match = wanted.find(subject);
    if (match != wanted.end() && match->second == image) {
      wanted.erase(match);
    } else {
      store.remove(store.key_of(image));
    }
  }
  std::string occupant;
  for (const auto& [subject, image] : wanted) {
    std::vector<Cell> row = unpack(image);
    if (store.fetch(store.key_of(image), occupant)) row[0] = Cell();
    store.insert(row);
  }
}

}  // namespace rowtalk::sqlite

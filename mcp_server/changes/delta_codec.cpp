#include "delta_codec.hpp"

#include <type_traits>

#include "engines/archive.hpp"

namespace rowtalk {
namespace {

struct Fields {
  template <typename Struct>
  static void of(auto& archive, Struct& it) {
    using Plain = std::remove_const_t<Struct>;
    if constexpr (std::is_same_v<Plain, Outline>) {
      archive(it.tables, it.before, it.after, it.uncounted);
    } else if constexpr (std::is_same_v<Plain, TableDelta>) {
      archive(it.name, it.kind, it.cause, it.definition, it.columns, it.tally.inserted,
              it.tally.updated, it.tally.deleted);
    } else if constexpr (std::is_same_v<Plain, Side>) {
      archive(it.objects, it.notes, it.dangling);
    } else if constexpr (std::is_same_v<Plain, SchemaObject>) {
      archive(it.position, it.type, it.name, it.table, it.sql);
    } else if constexpr (std::is_same_v<Plain, SchemaNote>) {
      archive(it.verb, it.object);
    } else {
      static_assert(std::is_same_v<Plain, RowDelta>);
      archive(it.table, it.before, it.after);
    }
  }
};

template <typename T>
T decode(std::string_view& packed) {
  T value{};
  ArchiveReader<Fields>{packed}(value);
  return value;
}

}  // namespace

void encode(std::string& out, const Outline& outline) {
  ArchiveWriter<Fields>{out}(outline, outline.hints);
}
void encode(std::string& out, const RowDelta& row) { ArchiveWriter<Fields>{out}(row); }

Outline decode_outline(std::string_view& packed) {
  auto outline = decode<Outline>(packed);
  if (!packed.empty()) outline.hints = decode<std::string>(packed);  // Format 1 had none.
  return outline;
}

RowDelta decode_row(std::string_view& packed) { return decode<RowDelta>(packed); }

}  // namespace rowtalk

#include "types.hpp"

#include <algorithm>

namespace rowtalk::duckdb {

using enum c::TypeId;

Type::Type(c::Type* owned) : handle(owned) {
  if (owned == nullptr) return;
  id = api().get_type_id(owned);
  if (id == decimal) {
    stored_as = api().decimal_internal_type(owned);
    scale = api().decimal_scale(owned);
  } else if (id == enumeration) {
    stored_as = api().enum_internal_type(owned);
  } else if (id == list || id == map) {
    children.emplace_back(api().list_type_child_type(owned));
  } else if (id == array) {
    children.emplace_back(api().array_type_child_type(owned));
    length = api().array_type_array_size(owned);
  } else if (id == structure || id == tagged_union) {
    for (uint64_t i = 0; i < api().struct_type_child_count(owned); ++i) {
      children.emplace_back(api().struct_type_child_type(owned, i));
      names.push_back(take_text(api().struct_type_child_name(owned, i)));
    }
  }
}

bool Type::is_exact_number() const {
  return (id >= int8 && id <= uint64) || id == int128 || id == uint128 || id == bignum ||
         id == decimal;
}

bool Type::is_readable() const {
  const bool is_known =
      (id > invalid && id <= array) || id == bignum || id == null || id == time_ns;
  return is_known && std::ranges::all_of(children, &Type::is_readable);
}

}  // namespace rowtalk::duckdb

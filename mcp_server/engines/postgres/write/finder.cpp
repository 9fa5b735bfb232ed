#include "finder.hpp"

#include <unordered_set>
#include <utility>

#include <fmt/core.h>

#include "base/text.hpp"
#include "engines/packing.hpp"
#include "tracer.hpp"

namespace rowtalk::postgres {
namespace {

class Finder {
 public:
  Finder(Transaction& transaction, const Layout& layout, std::span<const RowChange> rows)
      : transaction_(transaction), layout_(layout), images_(images_of(rows, &RowChange::before)) {
    for (const std::string_view image : images_) ++wanted_[image];
  }

  Places find(const Restoring& how) {
    if (images_.empty()) return {};
    layout_.key.empty() ? look_without_key(how.hints)
                        : look_where(has_values(layout_.key, images_));
    if (const auto lost = missing(); !lost.empty()) report(lost[0], how.may_show_keys);
    return std::move(places_);
  }

  std::vector<std::string> find_by_key() {
    std::vector<std::string> found;
    if (images_.empty()) return found;
    select(has_values(layout_.key, images_),
           [&](const Texts& row) { found.push_back(layout_.image(row, 2)); });
    return found;
  }

 private:
  std::vector<std::string_view> missing() {
    std::vector<std::string_view> images = images_;
    std::erase_if(images, [&](auto image) { return places_[image].size() >= wanted_[image]; });
    return images;
  }

  std::string has_values(const Positions& positions, std::span<const std::string_view> images) {
    return fmt::format("({}) IN (SELECT {} FROM {})", layout_.columns(positions),
                       layout_.values(positions),
                       unnested(positions, marks_for(layout_.arrays(positions, images), params_)));
  }

  /// Compares the rows as text, since some types have no equality, and some too wide a one.
  std::string is_one_of(std::span<const std::string_view> images) {
    const Positions all = layout_.all();
    return fmt::format("ROW({})::text IN (SELECT ROW({})::text FROM {})", layout_.columns(all),
                       layout_.values(all),
                       unnested(all, marks_for(layout_.arrays(all, images), params_)));
  }

  void select(const std::string& condition, const std::function<void(Texts)>& visit) {
    transaction_.for_each_row(
        fmt::format("SELECT tableoid, ctid, {} FROM {} WHERE {}", layout_.columns(layout_.all()),
                    layout_.source(), condition),
        std::exchange(params_, {}), visit);
  }

  void look_where(const std::string& condition) {
    Places found;
    select(condition, [&](const Texts& row) {
      const auto wanted = wanted_.find(layout_.image(row, 2));
      if (wanted != wanted_.end()) found[wanted->first].push_back({row.text(0), row.text(1)});
    });
    for (auto& [image, places] : found) {
      if (places.size() > places_[image].size()) places_[image] = std::move(places);
    }
  }

  void look_without_key(std::string_view hints) {
    std::vector<std::string> ctids;
    while (!hints.empty()) {
      const bool is_here = unpack_first(hints).integer == layout_.oid;
      const auto tid = static_cast<Tid>(unpack_first(hints).integer);
      if (is_here) ctids.push_back(enclose(tid_text(tid), '"'));
    }
    if (!ctids.empty()) look_where(fmt::format("ctid = ANY ('{{{}}}')", join(ctids, ",")));
    for (const size_t field : layout_.indexed) {
      std::vector<std::string_view> images = missing();
      std::erase_if(images, [&](auto image) { return unpack(image)[field].is_null(); });
      if (images.empty()) continue;
      // Each value once, or the planner would expect far more rows.
      std::unordered_set<std::string> values;
      std::vector<std::string_view> distinct = images;
      std::erase_if(distinct,
                    [&](auto image) { return !values.insert(project(image, {field})).second; });
      const std::string narrowing = has_values({field}, distinct);
      look_where(narrowing + " AND " + is_one_of(images));
    }
    if (const auto images = missing(); !images.empty()) look_where(is_one_of(images));
  }

  [[noreturn]] void report(std::string_view image, bool may_show_keys) {
    const Positions& key = layout_.key;
    const char* fate = key.empty() ? "changed or deleted" : "deleted";
    if (!key.empty()) select(has_values(key, {&image, 1}), [&](const Texts&) { fate = "changed"; });
    std::vector<std::string> parts;
    for (const size_t field : may_show_keys ? key : Positions()) {
      parts.push_back(layout_.fields[field].name + '=' + display(unpack(image)[field], 60));
    }
    fail(ErrorKind::conflict, "{} of {} has since been {}",
         parts.empty() ? "a row" : "the row " + join(parts, ", "), layout_.name, fate);
  }

  Transaction& transaction_;
  const Layout& layout_;
  std::vector<std::string_view> images_;
  std::unordered_map<std::string_view, size_t> wanted_;
  Places places_;
  std::vector<std::string> params_;
};

}  // namespace

Places find_rows(Transaction& transaction, const Layout& layout, std::span<const RowChange> rows,
                 const Restoring& how) {
  return Finder(transaction, layout, rows).find(how);
}

std::vector<std::string> find_by_key(Transaction& transaction, const Layout& layout,
                                     std::span<const RowChange> rows) {
  return Finder(transaction, layout, rows).find_by_key();
}

}  // namespace rowtalk::postgres

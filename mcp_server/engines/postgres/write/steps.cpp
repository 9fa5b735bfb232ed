#include "steps.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "engines/packing.hpp"

namespace rowtalk::postgres {
namespace {

bool is_update(const RowChange& row) { return !row.before.empty() && !row.after.empty(); }

std::string move_of(const RowChange& row, const Positions& positions) {
  return project(row.before, positions) + project(row.after, positions);
}

void drop_cascaded(std::vector<RowChange>& updates, const Layout& layout, const Changes& changes,
                   Layouts& layouts) {
  for (const Layout::Reference& reference : layout.references) {
    const auto parents = changes.find(reference.parent);
    if (!reference.follows_key || parents == changes.end()) continue;
    const Positions key = layouts.of(reference.parent).find(reference.parent_columns);
    std::unordered_set<std::string> moves;
    for (const RowChange& parent : parents->second) {
      if (is_update(parent)) moves.insert(move_of(parent, key));
    }
    const std::set<size_t> own(reference.fields.begin(), reference.fields.end());
    std::erase_if(updates, [&](const RowChange& row) {
      return moves.contains(move_of(row, reference.fields)) &&
             std::ranges::includes(own, changed_fields({&row, 1}));
    });
  }
}

/// For each update, those that give up a unique value that it takes.
std::vector<std::vector<size_t>> blockers_of(const std::vector<RowChange>& updates,
                                             const Layout& layout) {
  std::vector<std::vector<size_t>> blockers(updates.size());
  const Positions changed = changed_fields(updates);
  for (const Positions& unique : layout.uniques) {
    if (std::ranges::find_first_of(unique, changed) == unique.end()) continue;
    std::unordered_map<std::string, size_t> holders;
    for (size_t i = 0; i < updates.size(); ++i) {
      std::string value = project(updates[i].before, unique);
      if (std::ranges::none_of(unpack(value), &Cell::is_null)) holders[std::move(value)] = i;
    }
    for (size_t i = 0; i < updates.size(); ++i) {
      const auto holder = holders.find(project(updates[i].after, unique));
      if (holder != holders.end() && holder->second != i) blockers[i].push_back(holder->second);
    }
  }
  return blockers;
}

void replace(const RowChange& row, Steps& steps) {
  steps.deletes.push_back(row);
  steps.inserts.push_back(row);
}

/// A depth-first sort. Where rows trade values in a ring, one is replaced to make room.
void add_in_order(const std::vector<RowChange>& updates, const Layout& layout, Steps& steps) {
  enum class State { waiting, open, done };
  std::vector<std::vector<size_t>> blockers = blockers_of(updates, layout);
  std::vector<State> states(updates.size(), State::waiting);
  std::vector<size_t> path;
  for (size_t start = 0; start < updates.size(); ++start) {
    if (states[start] == State::waiting) path.push_back(start);
    while (!path.empty()) {
      const size_t row = path.back();
      states[row] = State::open;
      if (!blockers[row].empty() && states[blockers[row].back()] != State::open) {
        if (states[blockers[row].back()] == State::waiting) path.push_back(blockers[row].back());
        blockers[row].pop_back();
        continue;
      }
      blockers[row].empty() ? steps.updates.push_back(updates[row]) : replace(updates[row], steps);
      states[row] = State::done;
      path.pop_back();
    }
  }
}

}  // namespace

std::map<Oid, Steps> steps_for(const Changes& changes, Layouts& layouts, Updating updating) {
  std::map<Oid, Steps> all;
  for (const auto& [table, rows] : changes) {
    const Layout& layout = layouts.of(table);
    Positions fixed = layout.all();
    std::erase_if(fixed, [&](size_t each) { return !layout.fields[each].is_fixed; });
    Steps& steps = all[table];
    std::vector<RowChange> updates;
    for (const RowChange& row : rows) {
      if (!is_update(row)) {
        (row.after.empty() ? steps.deletes : steps.inserts).push_back(row);
      } else if (updating == Updating::by_replacing ||
                 (!fixed.empty() && project(row.before, fixed) != project(row.after, fixed))) {
        replace(row, steps);
      } else {
        updates.push_back(row);
      }
    }
    drop_cascaded(updates, layout, changes, layouts);
    add_in_order(updates, layout, steps);
  }
  return all;
}

Positions changed_fields(std::span<const RowChange> updates) {
  std::set<size_t> changed;
  for (RowChange row : updates) {
    for (size_t field = 0; !row.before.empty(); ++field) {
      // As bytes, by which NaN equals itself and 0 differs from -0.
      const auto take = [](std::string_view& image) {
        const std::string_view whole = image;
        unpack_first(image);
        return whole.substr(0, whole.size() - image.size());
      };
      if (take(row.before) != take(row.after)) changed.insert(field);
    }
  }
  return {changed.begin(), changed.end()};
}

}  // namespace rowtalk::postgres

#pragma once

#include <array>
#include <map>
#include <span>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "tracer.hpp"

namespace rowtalk::postgres {

/// The versions of rows in one heap that have been ended or made since a moment. A version is taken
/// only once it has been seen on one side of that moment and not on the other, so a wrong guess at
/// where to look costs time and nothing else.
class RowVersions {
 public:
  enum Side { ended, made };

  struct Version {
    std::string_view image;
    int64_t command;  ///< The one that ended or made it. Negative if that cannot be told.
    Tid successor = 0;
  };

  /// What the heaps of one trace share.
  struct Context {
    Transaction& transaction;
    const Past& past;
    std::deque<std::string>& images;
    std::unordered_set<std::string_view> at_hand;  ///< Images that need no copy in `images`.
    int64_t bytes = 0;
  };

  /// Thrown when the rows pass a limit.
  struct TooLarge {
    std::string why;  ///< A clause.
  };

  RowVersions(Context& context, const Heap& heap, const Layout& layout);

  const Heap& heap() const { return heap_; }
  const Layout& layout() const { return layout_; }
  const std::map<Tid, Version>& found(Side side) const { return found_[side]; }

  /// Whether the statistics leave no room for another version.
  bool has_all(Side side) const;
  bool has_all() const { return has_all(ended) && has_all(made); }

  /// The images that have been found since this was last called.
  std::vector<std::string_view> take_fresh(Side side) { return std::exchange(fresh_[side], {}); }

  /// Takes in versions that the transaction is known to have touched.
  void add_seen(const Sightings::Tids& seen);

  // Each of these looks on one side, unless that has all.
  void look_at(Side side, std::span<const Tid> tids);
  void look_where(Side side, const std::string& condition);
  /// Among the last pages and the highest keys, where inserts mostly go.
  void look_at_the_end();

  /// Reads the whole heap, after which it has all unless row security hides some.
  void scan();

  int64_t pages();

 private:
  std::vector<Tid> visible(Side side, const std::string& condition);
  void take(Side side, std::vector<Tid> tids);
  void load(Side side, std::span<const Tid> tids);
  int64_t load_batch(Side side, std::span<const Tid> tids);
  void follow_updates(std::span<const Tid> tids);

  Context& context_;
  const Heap& heap_;
  const Layout& layout_;
  bool reads_heap_;   ///< Directly, and not through the table that it is a partition of.
  std::string from_;  ///< Ends where a condition can follow.
  std::array<std::map<Tid, Version>, 2> found_;
  std::array<std::vector<std::string_view>, 2> fresh_;
  // Two counts, each at most the true one, of the versions that were both made and ended.
  int64_t passing_seen_ = 0;
  int64_t passing_inferred_ = 0;
  bool is_scanned_ = false;
};

}  // namespace rowtalk::postgres

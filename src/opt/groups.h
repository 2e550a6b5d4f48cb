#pragma once

#include <span>

#include "base/id.h"

namespace weft::opt {

/// A list of values for each key, all in one array. Fill it, seal it, then read it.
template <class Key>
class Groups {
 public:
  void add(Key key, ir::Value value) { pairs_.emplace_back(key, value); }
  bool empty() const { return pairs_.empty(); }

  /// Each list keeps the order in which it was added to.
  void seal(u32 key_count) {
    if (empty()) return;
    starts_.assign(key_count + 2, 0);
    for (const auto& pair : pairs_) ++starts_[pair.first.index + 2];
    for (u32 i = 2; i < starts_.size(); ++i) starts_[i] += starts_[i - 1];
    values_.resize(pairs_.size());
    for (const auto& pair : pairs_) values_[starts_[pair.first.index + 1]++] = pair.second;
  }

  std::span<const ir::Value> operator[](Key key) const {
    if (empty()) return {};
    return {values_.data() + starts_[key.index], values_.data() + starts_[key.index + 1]};
  }

 private:
  std::vector<std::pair<Key, ir::Value>> pairs_;
  std::vector<u32> starts_;
  std::vector<ir::Value> values_;
};

}  // namespace weft::opt

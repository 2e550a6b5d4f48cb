// Typed 32-bit ids, and the flat tables that they index.
#pragma once

#include <cassert>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace weft {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;

/// A default id names nothing and tests false.
template <class Tag>
struct Id {
  u32 index = ~0U;

  constexpr Id() = default;
  constexpr explicit Id(u64 at) : index(static_cast<u32>(at)) {}
  constexpr explicit operator bool() const { return index != ~0U; }
  friend constexpr auto operator<=>(Id, Id) = default;
};

/// Consecutive ids.
template <class Key>
struct IdRange {
  Key first;
  u32 count = 0;

  struct Iterator {
    u32 index;
    Key operator*() const { return Key(index); }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;
  };
  Iterator begin() const { return {first.index}; }
  Iterator end() const { return {first.index + count}; }
  u32 size() const { return count; }
  bool empty() const { return count == 0; }
  Key operator[](size_t i) const {
    assert(i < count);
    return Key(first.index + i);
  }
  std::vector<Key> to_vector() const {
    std::vector<Key> ids(count);
    for (u32 i = 0; i < count; ++i) ids[i] = Key(first.index + i);
    return ids;
  }
};

/// A vector indexed by one kind of id.
template <class Key, class T>
class Table {
 public:
  Table() = default;
  explicit Table(size_t size, const T& fill = T()) : items_(size, fill) {}

  decltype(auto) operator[](Key key) {
    assert(key.index < items_.size());
    return items_[key.index];
  }
  decltype(auto) operator[](Key key) const {
    assert(key.index < items_.size());
    return items_[key.index];
  }
  /// For side tables of something that is still growing.
  decltype(auto) grow_to(Key key) {
    if (key.index >= items_.size()) items_.resize(key.index + key.index / 2 + 16);
    return items_[key.index];
  }
  Key add(T item) {
    items_.push_back(std::move(item));
    return Key(items_.size() - 1);
  }
  T& add_default() { return items_.emplace_back(); }
  void reserve(size_t size) { items_.reserve(size); }
  bool contains(Key key) const { return key.index < items_.size(); }
  bool empty() const { return items_.empty(); }
  u32 size() const { return static_cast<u32>(items_.size()); }
  IdRange<Key> ids() const { return {Key(0), size()}; }
  auto begin() { return items_.begin(); }
  auto end() { return items_.end(); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

 private:
  std::vector<T> items_;
};

}  // namespace weft

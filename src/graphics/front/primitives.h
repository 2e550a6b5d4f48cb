// Shaded vertices, and the points, lines, triangles or patches that name them.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>

#include "stages/primitive_work.h"
#include "stages/work.h"

namespace weft::graphics {

/// Records as a VertexLayout gives them, one after another. A pointer to one lasts until another is added.
class VertexRecords {
 public:
  /// Makes room for `count` records of `words` each, and for the spare lanes of the kernel that writes them.
  void reset(u32 words, u32 count) {
    words_ = words;
    resize(count);
  }
  void resize(u32 count) {
    count_ = count;
    const size_t needed = size_t{count + stages::kMaxLanes} * words_;
    if (storage_.size() < needed) storage_.resize(2 * needed);
  }
  u32 add() {
    resize(count_ + 1);
    return count_ - 1;
  }
  /// `source` may be this.
  u32 add_copy(const VertexRecords& source, u32 number) {
    const u32 added = add();
    std::memcpy((*this)[added], source[number], bytes_each());
    return added;
  }

  u32 size() const { return count_; }
  u32 words_each() const { return words_; }
  u32 bytes_each() const { return words_ * sizeof(float); }
  /// Words that are not floats are only ever copied, or read through integer().
  float* operator[](u32 number) { return &storage_[size_t{number} * words_]; }
  const float* operator[](u32 number) const { return &storage_[size_t{number} * words_]; }
  u32 integer(u32 number, u32 word) const {
    u32 value = 0;
    std::memcpy(&value, (*this)[number] + word, sizeof value);
    return value;
  }
  void set_integer(u32 number, u32 word, u32 value) { std::memcpy((*this)[number] + word, &value, sizeof value); }
  std::span<std::byte> bytes() { return std::as_writable_bytes(std::span(storage_).first(size_t{count_} * words_)); }

 private:
  std::vector<float> storage_;
  u32 words_ = 4;
  u32 count_ = 0;
};

/// For each corner, a list of vertex numbers with an entry for each primitive, so that a vector can load its own.
class Primitives {
 public:
  /// Empties it, and makes room for `capacity` primitives and a vector's padding.
  void reset(u32 corners, u32 capacity) {
    corners_each = corners;
    count = 0;
    pitch_ = capacity + stages::kStampLanes;
    if (const size_t needed = size_t{pitch_} * (corners + 2); lists_.size() < needed) lists_.resize(needed);
  }
  bool is_full() const { return count + stages::kStampLanes == pitch_; }
  void add(std::span<const u32> vertices, u32 provoking_vertex, u32 id = 0) {
    for (u32 i = 0; i < corners_each; ++i) corner(i)[count] = vertices[i];
    provoking()[count] = provoking_vertex;
    ids()[count++] = id;
  }
  /// Makes each primitive's first or last corner its provoking vertex.
  void choose_provoking(bool is_last) { std::copy_n(corner(is_last ? corners_each - 1 : 0), count, provoking()); }
  /// Names vertex 0 in the lanes past the last primitive.
  void pad() {
    for (u32 i = 0; i < corners_each; ++i) std::fill_n(corner(i) + count, stages::kStampLanes, 0);
  }

  u32* corner(u32 i) { return &lists_[size_t{i + 2} * pitch_]; }
  std::array<u32, 3> corners_of(u32 primitive) {
    std::array<u32, 3> corners{};
    for (u32 i = 0; i < corners_each; ++i) corners[i] = corner(i)[primitive];
    return corners;
  }
  u32 pitch() const { return pitch_; }
  u32* provoking() { return &lists_[pitch_]; }
  u32* ids() { return lists_.data(); }  ///< What a shader sees as the primitive's.

  u32 corners_each = 3;
  u32 count = 0;

 private:
  std::vector<u32> lists_;
  u32 pitch_ = 0;
};

/// For a control or geometry kernel that writes to `records`.
inline stages::PrimitiveWork work_on(VertexRecords& vertices, Primitives& primitives, u32 view, std::byte* records) {
  return {.vertices = vertices.bytes().data(),
          .corners = primitives.corner(0),
          .ids = primitives.ids(),
          .records = records,
          .corner_count = primitives.corners_each,
          .corner_pitch = primitives.pitch(),
          .count = primitives.count,
          .view = view};
}

}  // namespace weft::graphics

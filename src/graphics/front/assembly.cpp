#include "graphics/front/assembly.h"

#include <limits>
#include <numeric>

namespace weft::graphics {
namespace {

/// A primitive takes `size` indices, and each after the first takes `step` more.
struct Pattern {
  u32 size, step;

  static Pattern of(const Assembly& assembly) {
    constexpr Pattern kPatterns[] = {{1, 1}, {2, 2}, {2, 1}, {3, 3}, {3, 1}, {3, 1}, {4, 4}, {4, 1}, {6, 6}, {6, 2}};
    const u32 patch_size = std::max(assembly.patch_size, 1U);
    return assembly.topology == Topology::Patches ? Pattern{patch_size, patch_size}
                                                  : kPatterns[static_cast<u32>(assembly.topology)];
  }
  u32 primitives_in(u32 indices) const { return indices < size ? 0 : (indices - size) / step + 1; }
};

/// Where corner `i` of primitive `k` lies in a strip of `count` primitives.
u32 position_of(const Assembly& assembly, Pattern pattern, u32 k, u32 i, u32 count) {
  const bool last_provokes = assembly.last_vertex_provokes;
  switch (assembly.topology) {
    case Topology::TriangleStrip: return k + (k % 2 == 0 ? i : ((last_provokes ? 4 : 3) - i) % 3);
    case Topology::TriangleFan: {
      const u32 turned = last_provokes ? i : (i + 1) % 3;
      return turned == 0 ? 0 : k + turned;
    }
    case Topology::TriangleStripWithAdjacency: {
      const u32 before = k == 0 ? 1 : 2 * k - 2, after = 2 * k + (k + 1 == count ? 5 : 6);
      if (k % 2 == 0) return std::array{2 * k, before, 2 * k + 2, after, 2 * k + 4, 2 * k + 3}[i];
      return std::array{2 * k, 2 * k + 3, 2 * k + 4, after, 2 * k + 2, before}[last_provokes ? (i + 4) % 6 : i];
    }
    default: return k * pattern.step + i;
  }
}

struct CountedIndices {
  u32 first;
  u32 operator[](u32 position) const { return first + position; }
  void copy(u32 from, u32 count, u32* to) const { std::iota(to, to + count, first + from); }
  u32 strip_end(u32 /*from*/, u32 limit) const { return limit; }
};

template <class Index>
struct StoredIndices {
  explicit StoredIndices(const Draw& draw) : restarts(draw.state->assembly.restarts) {
    const u64 all = draw.indices.size / sizeof(Index), skipped = std::min<u64>(draw.first, all);
    data = draw.indices.data + skipped * sizeof(Index);
    available = static_cast<u32>(std::min<u64>(all - skipped, draw.count));
  }
  u32 operator[](u32 position) const {
    Index index = 0;
    if (position < available) [[likely]]
      std::memcpy(&index, data + size_t{position} * sizeof index, sizeof index);
    return index;
  }
  void copy(u32 from, u32 count, u32* to) const {
    if (sizeof(Index) == sizeof(u32) && count != 0 && u64{from} + count <= available)
      return void(std::memcpy(to, data + size_t{from} * sizeof(Index), count * sizeof(Index)));
    const StoredIndices unaliased = *this;
    for (u32 i = 0; i < count; ++i) to[i] = unaliased[from + i];
  }
  /// The position of the first restart in [from, limit), or else `limit`.
  u32 strip_end(u32 from, u32 limit) const {
    for (u32 position = from; restarts && position < limit; ++position)
      if ((*this)[position] == std::numeric_limits<Index>::max()) return position;
    return limit;
  }

  const std::byte* data;
  u32 available;
  bool restarts;
};

template <class Use>
void with_indices(const Draw& draw, Use use) {
  switch (draw.indices.index_bytes) {
    case 1: return use(StoredIndices<u8>(draw));
    case 2: return use(StoredIndices<u16>(draw));
    case 4: return use(StoredIndices<u32>(draw));
    default: return use(CountedIndices{draw.first});
  }
}

}  // namespace

void cut_into_segments(const Command& command, u32 view, u32 limit, const std::function<void(const Segment&)>& take) {
  const Draw& draw = command.draw;
  const Pattern pattern = Pattern::of(draw.state->assembly);
  const u32 each = pattern.primitives_in(draw.count);
  if (each == 0) return;
  Segment segment{.command = &command, .end = draw.count, .view = view};
  if (each <= limit) {
    for (u32 done = 0; done < draw.instance_count; done += segment.instances) {
      segment.first_instance = draw.first_instance + done;
      segment.instances = std::min(limit / each, draw.instance_count - done);
      segment.most_primitives = each * segment.instances;
      take(segment);
    }
    return;
  }
  with_indices(draw, [&](const auto& indices) {
    for (u32 instance = 0; instance < draw.instance_count; ++instance) {
      segment.first_instance = draw.first_instance + instance;
      segment.strip_start = segment.strip_id = 0;
      for (segment.first = 0; segment.first < draw.count; segment.first = segment.end) {
        const u32 length = std::min(limit * pattern.step, draw.count - segment.first);
        segment.end = segment.first + length;
        segment.most_primitives = (length + pattern.step - 1) / pattern.step;
        take(segment);
        for (u32 at = segment.first; (at = indices.strip_end(at, segment.end)) < segment.end;) {
          segment.strip_id += pattern.primitives_in(at - segment.strip_start);
          segment.strip_start = ++at;
        }
      }
    }
  });
}

template <class Indices>
void Assembler::list_indices(const Segment& segment, const Indices& indices, bool keeps_adjacency,
                             Primitives& primitives) {
  const Draw& draw = segment.command->draw;
  const Assembly assembly = draw.state->assembly;
  const Pattern pattern = Pattern::of(assembly);
  const bool skips_adjacency =
      !keeps_adjacency && assembly.topology >= Topology::LinesWithAdjacency && assembly.topology != Topology::Patches;
  const u32 corners = skips_adjacency ? pattern.size / 2 : pattern.size;
  primitives.reset(corners, segment.most_primitives);
  const size_t most_vertices = size_t{segment.most_primitives} * corners + stages::kMaxLanes + 1;
  if (named_.size() < most_vertices)
    for (std::vector<u32>* list : {&named_, &vertex_indices_, &instance_indices_}) list->resize(most_vertices);

  // The last triangle of a strip with adjacency differs, so the strip's end is sought a little past the segment's.
  const auto horizon = static_cast<u32>(std::min<u64>(u64{segment.end} + pattern.step, draw.count));
  u32 id = segment.strip_id;
  for (u32 start = segment.strip_start;;) {
    const u32 from = std::max(start, segment.first), end = indices.strip_end(from, horizon);
    const u32 first = pattern.primitives_in(from - start),
              last = pattern.primitives_in(std::min(end, segment.end) - start);
    const u32 in_strip = pattern.primitives_in(end - start), at = primitives.count;
    u32* named = &named_[size_t{at} * corners];
    if (pattern.step == corners && pattern.size == corners) {
      indices.copy(start + first * corners, (last - first) * corners, named);
    } else {
      for (u32 k = first; k < last; ++k) {
        for (u32 i = 0; i < corners; ++i) {
          const u32 corner = !skips_adjacency ? i : corners == 2 ? i + 1 : 2 * i;
          *named++ = indices[start + position_of(assembly, pattern, k, corner, in_strip)];
        }
      }
    }
    std::iota(primitives.ids() + at, primitives.ids() + at + (last - first), id + first);
    primitives.count += last - first;
    indices_read_ += std::min(end, segment.end) - from;
    if (end >= segment.end - 1) break;
    id += in_strip;
    start = end + 1;
  }
}

// With no branch, since whether an index is new cannot be predicted. Two indices that meet in the table only cost a
// vertex that is shaded twice.
template <bool kMayCollide>
void Assembler::number_vertices(Primitives& primitives) {
  const u32 corners = primitives.corners_each, first_serial = next_serial_;
  const u32* const end = named_.data() + size_t{primitives.count} * corners;
  u32* const listed = vertex_indices_.data();
  u32 count = 0;
  for (u32 corner = 0; corner < corners; ++corner) {
    u32* numbers = primitives.corner(corner);
#pragma GCC unroll 2
    for (const u32* named = named_.data() + corner; named < end; named += corners) {
      const u32 index = *named;
      u16& serial = serials_[(kMayCollide ? index + index / kTableSize * 617 : index) % kTableSize];
      listed[count] = index;
      u32 number = std::min(serial - first_serial, count);
      if constexpr (kMayCollide) number = std::min(number | -u32{listed[number] != index}, count);
      serial = first_serial + number;
      *numbers++ = number;
      count += number == count;
    }
  }
  count_ = count;
  next_serial_ += count;
}

void Assembler::number_vertices(Primitives& primitives) {
  constexpr u32 kAtOnce = 16;
  const u32 size = primitives.count * primitives.corners_each;
  if (next_serial_ + size > std::numeric_limits<u16>::max()) serials_ = {}, next_serial_ = 1;
  std::fill_n(&named_[size], kAtOnce, named_[0]);
  const u32 least = named_[0] - kTableSize / 2;
  u32 spread = 0;
  for (const u32* named = named_.data(); named < &named_[size]; named += kAtOnce)
    for (u32 i = 0; i < kAtOnce; ++i) spread |= named[i] - least;
  spread < kTableSize ? number_vertices<false>(primitives) : number_vertices<true>(primitives);
}

/// For a list with no indices, whose primitives share nothing.
void Assembler::number_in_order(Primitives& primitives) {
  const u32 corners = primitives.corners_each, each = primitives.count;
  count_ = each * corners;
  std::copy_n(named_.data(), count_, vertex_indices_.data());
  for (u32 corner = 0; corner < corners; ++corner) {
    u32* const numbers = primitives.corner(corner);
    for (u32 i = 0; i < each; ++i) numbers[i] = i * corners + corner;
  }
}

void Assembler::repeat_for_instances(const Segment& segment, Primitives& primitives) {
  const Draw& draw = segment.command->draw;
  const u32 vertices = count_, each = primitives.count;
  if (draw.indices.index_bytes != 0 && draw.vertex_offset != 0)
    for (u32& index : std::span(vertex_indices_).first(vertices)) index += draw.vertex_offset;
  std::fill_n(instance_indices_.data(), vertices, segment.first_instance);
  for (u32 instance = 1; instance < segment.instances; ++instance) {
    std::copy_n(vertex_indices_.data(), vertices, &vertex_indices_[count_]);
    std::fill_n(&instance_indices_[count_], vertices, segment.first_instance + instance);
    for (u32 i = 0; i < primitives.corners_each; ++i)
      std::transform(primitives.corner(i), primitives.corner(i) + each, primitives.corner(i) + primitives.count,
                     [first = count_](u32 number) { return first + number; });
    std::copy_n(primitives.ids(), each, primitives.ids() + primitives.count);
    count_ += vertices;
    primitives.count += each;
  }
  indices_read_ *= segment.instances;
}

void Assembler::assemble(const Segment& segment, bool keeps_adjacency, Primitives& primitives) {
  indices_read_ = 0;
  const Draw& draw = segment.command->draw;
  with_indices(draw, [&](const auto& indices) { list_indices(segment, indices, keeps_adjacency, primitives); });
  const Pattern pattern = Pattern::of(draw.state->assembly);
  draw.indices.index_bytes == 0 && pattern.step == pattern.size ? number_in_order(primitives)
                                                                : number_vertices(primitives);
  repeat_for_instances(segment, primitives);
  primitives.choose_provoking(draw.state->assembly.last_vertex_provokes);
  std::fill_n(&vertex_indices_[count_], stages::kMaxLanes, vertex_indices_[0]);
  std::fill_n(&instance_indices_[count_], stages::kMaxLanes, segment.first_instance);
}

}  // namespace weft::graphics

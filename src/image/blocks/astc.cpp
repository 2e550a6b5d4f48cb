// ASTC. From its low end a block has its modes and the endpoints of up to four partitions; from its high end, with
// the bits reversed, it has a grid of weights that is stretched over the texels.
#include <optional>

#include "image/blocks/astc_numbers.h"

namespace weft::image {
namespace {

constexpr Rgba8 kAstcError{255, 0, 255, 255};
constexpr u32 kMaxAstcWeights = 64, kMaxAstcColorNumbers = 18;

struct WeightGrid {
  u32 width, height;
  u32 planes;
  AstcRange range;

  u32 count() const { return width * height * planes; }
};

std::optional<WeightGrid> weight_grid(const BlockBits& block) {
  if (block.at(0, 4) == 0) return std::nullopt;
  const u32 a = block.at(5, 2), b = block.at(7, 2);
  const bool is_large = block.at(0, 2) == 0;
  const u32 range = block.at(is_large ? 2 : 0, 2) * 2 + block.at(4, 1) - 2;
  const auto sized = [&](u32 width, u32 height) {
    return WeightGrid{width, height, 1 + block.at(10, 1), AstcRange::numbered(range + 6 * block.at(9, 1))};
  };
  if (!is_large) {
    switch (block.at(2, 2)) {
      case 0: return sized(b + 4, a + 2);
      case 1: return sized(b + 8, a + 2);
      case 2: return sized(a + 2, b + 8);
      default: return b < 2 ? sized(a + 2, b + 6) : sized(b, a + 2);
    }
  }
  switch (b) {
    case 0: return sized(12, a + 2);
    case 1: return sized(a + 2, 12);
    case 2: return WeightGrid{a + 6, block.at(9, 2) + 6, 1, AstcRange::numbered(range)};
    default: return a == 0 ? sized(6, 10) : a == 1 ? sized(10, 6) : std::optional<WeightGrid>();
  }
}

/// A block of one colour.
Rgba8 void_extent_color(const BlockBits& block) {
  constexpr u32 kNoExtent = (1 << 26) - 1;
  const bool is_unbounded = block.at(12, 26) == kNoExtent && block.at(38, 26) == kNoExtent;
  const bool is_empty = block.at(12, 13) >= block.at(25, 13) || block.at(38, 13) >= block.at(51, 13);
  if (block.at(9, 3) != 6 || (is_empty && !is_unbounded)) return kAstcError;
  Rgba8 color{};
  for (u32 c = 0; c < 4; ++c) color[c] = block.at(72 + 16 * c, 8);
  return color;
}

using AstcColor = std::array<i32, 4>;
using AstcEndpoints = std::array<AstcColor, 2>;

/// The modes with red, green and blue swap their endpoints to say that red and green are stored relative to blue.
AstcEndpoints in_order(AstcEndpoints ends) {
  if (ends[1][0] + ends[1][1] + ends[1][2] >= ends[0][0] + ends[0][1] + ends[0][2]) return ends;
  for (AstcColor& end : ends) end = {(end[0] + end[2]) >> 1, (end[1] + end[2]) >> 1, end[2], end[3]};
  return {ends[1], ends[0]};
}

/// Not yet clamped. None for a mode of the HDR profile.
std::optional<AstcEndpoints> astc_endpoints(u32 mode, std::span<const i32> numbers) {
  std::array<i32, 8> v{255, 255, 255, 255, 255, 255, 255, 255};
  std::ranges::copy(numbers, v.begin());
  // In these modes each pair is a base, whose top bit is with the second number, and a signed difference.
  for (u32 i = 0; i < numbers.size() && (mode == 5 || mode == 9 || mode == 13); i += 2) {
    v[i] = v[i] >> 1 | (v[i + 1] & 0x80);
    v[i + 1] = v[i] + sign_extended(v[i + 1] >> 1, 6);
  }
  if (mode == 1) {
    v[0] = v[0] >> 2 | (v[1] & 0xc0);
    v[1] = v[0] + (v[1] & 0x3f);
  }
  switch (mode) {
    case 0:
    case 1:
    case 4:
    case 5: return AstcEndpoints{{{v[0], v[0], v[0], v[2]}, {v[1], v[1], v[1], v[3]}}};
    case 6:
    case 10:
      return AstcEndpoints{{{v[0] * v[3] >> 8, v[1] * v[3] >> 8, v[2] * v[3] >> 8, v[4]}, {v[0], v[1], v[2], v[5]}}};
    case 8:
    case 9:
    case 12:
    case 13: return in_order({{{v[0], v[2], v[4], v[6]}, {v[1], v[3], v[5], v[7]}}});
    default: return std::nullopt;
  }
}

/// Each partition has a sawtooth over the block, drawn from a hash, and takes the texels where its own is highest.
class AstcPartitioning {
 public:
  AstcPartitioning(u32 count, u32 seed, bool is_small) : count_(count) {
    u32 hash = seed + (count - 1) * 1024;
    hash ^= hash >> 15;
    hash *= 0xeede0891;  // (1 - 2^17) (1 + 2^7) (1 + 2^4)
    hash ^= hash >> 5;
    hash += hash << 16;
    hash ^= hash >> 7;
    hash ^= hash >> 3;
    hash ^= hash << 6;
    hash ^= hash >> 17;
    const std::array<u32, 2> shifts{count == 3 ? 6U : 5U, (seed & 2) != 0 ? 4U : 5U};
    for (u32 i = 0; i < 8; ++i) {
      const u32 nibble = hash >> 4 * i & 15;
      slopes_[i] = nibble * nibble >> shifts[(seed + i) % 2] << (is_small ? 1 : 0);
    }
    hash_ = hash;
  }

  u32 at(u32 x, u32 y) const {
    std::array<u32, 4> heights{};
    for (u32 i = 0; i < count_; ++i)
      heights[i] = (slopes_[2 * i] * x + slopes_[2 * i + 1] * y + (hash_ >> (14 - 4 * i))) & 63;
    return std::ranges::max_element(heights) - heights.begin();
  }

 private:
  u32 count_;
  u32 hash_;
  std::array<u32, 8> slopes_{};
};

struct AstcColors {
  u32 partitions = 1;
  u32 second_plane = 4;  ///< The component that has weights of its own, if one has.
  std::array<std::optional<AstcEndpoints>, 4> endpoints;
};

std::optional<AstcColors> astc_colors(const BlockBits& block, const WeightGrid& grid) {
  AstcColors colors{.partitions = block.at(11, 2) + 1};
  const u32 count = colors.partitions, first_bit = count == 1 ? 17 : 29;
  if (count == 4 && grid.planes == 2) return std::nullopt;

  // What does not fit among the first bits lies just below the weights.
  u32 end_bit = 128 - grid.range.bits_for(grid.count());
  std::array<u32, 4> modes{};
  modes.fill(block.at(first_bit - 4, 4));
  if (const u32 lowest_class = block.at(23, 2); count > 1 && lowest_class != 0) {
    end_bit -= 3 * count - 4;
    const u32 bits = modes[0] | block.at(end_bit, 3 * count - 4) << 4;
    for (u32 i = 0; i < count; ++i) modes[i] = (lowest_class - 1 + (bits >> i & 1)) * 4 + (bits >> (count + 2 * i) & 3);
  }
  if (grid.planes == 2) colors.second_plane = block.at(end_bit -= 2, 2);

  const auto numbers_of = [&](u32 partition) { return modes[partition] / 4 * 2 + 2; };
  u32 total = 0;
  for (u32 i = 0; i < count; ++i) total += numbers_of(i);
  constexpr u32 kCoarsest = 4;
  u32 finest = AstcRange::kCount - 1;
  while (finest >= kCoarsest && first_bit + AstcRange::numbered(finest).bits_for(total) > end_bit) --finest;
  if (total > kMaxAstcColorNumbers || finest < kCoarsest) return std::nullopt;

  const AstcRange range = AstcRange::numbered(finest);
  std::array<i32, kMaxAstcColorNumbers> numbers{};
  range.read(block, first_bit, std::span(numbers).first(total));
  for (i32& number : numbers) number = range.as_color(number);
  for (u32 i = 0, start = 0; i < count; start += numbers_of(i++))
    colors.endpoints[i] = astc_endpoints(modes[i], std::span(numbers).subspan(start, numbers_of(i)));
  return colors;
}

/// Where a texel lies in the grid, in sixteenths.
u32 place_in_grid(u32 texel, u32 block_size, u32 grid_size) {
  return ((1024 + block_size / 2) / (block_size - 1) * texel * (grid_size - 1) + 32) >> 6;
}

i32 weight_at(const WeightGrid& grid, std::span<const i32> weights, u32 s, u32 t, u32 plane) {
  const i32 right = s % 16, down = t % 16, both = (right * down + 8) >> 4;
  const std::array shares{16 - right - down + both, right - both, down - both, both};
  i32 sum = 8;
  for (u32 corner = 0; corner < 4; ++corner)
    if (const u32 index = ((t / 16 + corner / 2) * grid.width + s / 16 + corner % 2) * grid.planes + plane;
        index < weights.size())
      sum += shares[corner] * weights[index];
  return sum >> 4;
}

bool fits_block(const WeightGrid& grid, u32 width, u32 height) {
  const u32 bits = grid.range.bits_for(grid.count());
  return grid.width <= width && grid.height <= height && grid.count() <= kMaxAstcWeights && bits >= 24 && bits <= 96;
}

}  // namespace

void decode_astc(BlockBits block, u32 width, u32 height, bool is_srgb, std::span<Rgba8> texels) {
  constexpr u32 kVoidExtent = 0x1fc;
  std::ranges::fill(texels.first(width * height),
                    block.at(0, 9) == kVoidExtent ? void_extent_color(block) : kAstcError);
  const std::optional<WeightGrid> grid = weight_grid(block);
  if (!grid || !fits_block(*grid, width, height)) return;
  const std::optional<AstcColors> colors = astc_colors(block, *grid);
  if (!colors) return;

  std::array<i32, kMaxAstcWeights> room{};
  const std::span<i32> weights = std::span(room).first(grid->count());
  grid->range.read(block.reversed(), 0, weights);
  for (i32& weight : weights) weight = grid->range.as_weight(weight);

  const AstcPartitioning partitioning(colors->partitions, block.at(13, 10), width * height < 31);
  const auto widened = [is_srgb](i32 end) { return clamped_byte(end) << 8 | (is_srgb ? 0x80 : clamped_byte(end)); };
  for (u32 i = 0; i < width * height; ++i) {
    const std::optional<AstcEndpoints>& ends = colors->endpoints[partitioning.at(i % width, i / width)];
    if (!ends) continue;
    const u32 s = place_in_grid(i % width, width, grid->width), t = place_in_grid(i / width, height, grid->height);
    const i32 common = weight_at(*grid, weights, s, t, 0);
    for (u32 c = 0; c < 4; ++c) {
      const i32 weight = c == colors->second_plane ? weight_at(*grid, weights, s, t, 1) : common;
      texels[i][c] = (widened((*ends)[0][c]) * (64 - weight) + widened((*ends)[1][c]) * weight + 32) >> 14;
    }
  }
}

}  // namespace weft::image

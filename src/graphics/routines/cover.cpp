// Coverage by edge functions (Pineda, "A Parallel Algorithm for Polygon Rasterization", 1988), in exact integers.
//
// For the edge from P to Q of a clockwise triangle, a sample S is inside where
//
//   (P.y - Q.y) (S.x - P.x) + (Q.x - P.x) (S.y - P.y) >= 0
//
// and, unless it is a top or a left edge, where that is not 0. A step of one pixel changes the sum by a multiple of
// 256, so its low 8 bits can be dropped once for each sample's place. What is left changes by less than 2^30 within a
// tile, so the value at the tile's corner can be clamped to that, and all is done in 32 bits.
//
// Loops over a triangle's rows and columns would be too short to predict. So eight triangles at a time go through flat
// steps: a lane for each triangle finds its edges; the stamps that they may touch are listed; and a lane for each of
// those finds its coverage. A small triangle lists its whole box, and a large one a span in each row.
#include <functional>
#include <numeric>

#include "graphics/routines/code.h"

namespace weft::graphics {
namespace {

using stages::kStampHeight;
using stages::kStampWidth;
using stages::kSubpixels;
using stages::kTileSize;

constexpr u32 kMostEdges = 4;

/// What is known of each of the eight triangles, as rows of CoverScratch::rows.
enum Row : u32 {
  kPerColumn,  // these three have a row for each edge
  kPerRow = kPerColumn + kMostEdges,
  kAtCorner = kPerRow + kMostEdges,
  kToSamples = kAtCorner + kMostEdges,  // what each sample adds to its pixel's centre, for each edge
  kOffset = kToSamples + kMostEdges * stages::kMaxSamples,
  kFirstStamp,  // of its box, as a candidate

  kBoxEnd,  // these are for small triangles: how many stamps their boxes have, up to and with its own
  kBoxStart,
  kRowsPerStamp,
  kRowJump,

  kMostInRow,  // these are for large ones, and the first four for each edge
  kToLeft = kMostInRow + kMostEdges,
  kToRight = kToLeft + kMostEdges,
  kRightStart = kToRight + kMostEdges,
  kLeft = kRightStart + kMostEdges,
  kRight,
  kBottom,
  kSpanStarts,  // these two are for eight rows of one triangle
  kSpanBytes,
  kRowCount,
};
static_assert(kRowCount <= CoverScratch::kRows);

// A candidate is a stamp that a triangle may touch: its x, the triangle's place in a row, and its y, a byte each.
constexpr u32 kTriangleShift = 8, kYShift = 16;
/// A bit of the first byte, for a triangle that covers all of its box.
constexpr u32 kIsInsideBit = 7;
constexpr i32 kXBits = (1 << kIsInsideBit) - 1;
/// A box of no more stamps than this is listed whole.
constexpr i32 kSmallBox = 2 * kStampLanes;
constexpr u32 kRowFractionBits = 12;
constexpr u32 kAllLanes = (1 << kStampLanes) - 1;

/// Adding this to a float of less than 2^22 rounds it to an integer, and leaves that in the low bits.
constexpr float kRounder = 0x1.8p23F;
Int rounded(const Float& value) { return bit_cast<i32>(value + kRounder) - bit_cast<i32>(Float(kRounder)); }

/// A bit for each pixel of a stamp at which an edge's value is negative, given those at its first pixel.
UInt pixels_outside(Ints values, const Ints& per_column, const Ints& per_row) {
  UInt outside = 0;
  for (u32 x = 0; x < kStampWidth; ++x) {
    const Ints below = tabulate(values.size(), [&](u32 edge) { return values[edge] + per_row[edge]; });
    for (u32 y = 0; y < kStampHeight; ++y) {
      const Ints& here = y == 0 ? values : below;
      outside |= bit_cast<u32>(std::accumulate(here.begin() + 1, here.end(), here[0], std::bit_or()) >> 31) &
                 1U << (x / 2 * 4 + y * 2 + x % 2);
    }
    values = tabulate(values.size(), [&](u32 edge) { return values[edge] + per_column[edge]; });
  }
  return outside;
}

/// The first and last pixels of the stamps that a triangle's box reaches in the tile.
struct StampBox {
  Int left, top, right, bottom;
};

class Cover {
 public:
  explicit Cover(const CoverKey& key) : samples_(key.samples), edges_(key.edges) {}

  void write() {
    Var<Int> done;
    DoWhile([&] {
      const Int count = min(work_.number(work_->count) - done, kStampLanes);
      // The last lanes may read offsets that are not there.
      const UInt offset = read_at<UInt>(work_(work_->triangles), (done + lane_) * sizeof(u32));
      const Bool exists = lane_ < count;
      list_candidates(prepare_edges(select(exists, offset, first_lane(offset))), exists);
      If(candidate_bytes_ != 0, [&] {
        each_vector(0, candidate_bytes_, sizeof(u32), [&](const Int& at) { cover(at); });
        each_vector(0, candidate_bytes_, sizeof(u32), [&](const Int& at) { append_covered(at); });
      });
      done += count;
      return done < work_.number(work_->count) && listed_ < work_(work_->enough_stamps);
    });
    store_at<Int>(work_(work_->result), offsetof(CoverResult, triangles), done);
    store_at<UInt>(work_(work_->result), offsetof(CoverResult, stamps), listed_);
  }

 private:
  /// Calls `visit` with the start of each vector of a range, which is not empty. Each lane takes `step` of it.
  template <class Visit>
  static void each_vector(const Int& start, const Int& end, u32 step, Visit visit) {
    Var<Int> at = start;
    DoWhile([&] {
      visit(Int(at));
      at += step * kStampLanes;
      return at < end;
    });
  }

  template <class V>
  void put(u32 row, const V& lanes) const {
    store_stamp(scratch_, row * stages::kStampBytes, lanes);
  }
  Int get(u32 row, const Int& rows_further = 0) const {
    return load_stamp<Int>(scratch_, (rows_further + row) * stages::kStampBytes);
  }
  template <class V>
  V of(const Int& triangle, u32 row) const {
    return load_at<V>(scratch_ + convert<u64>(bit_cast<u32>(triangle) * sizeof(u32)), row * stages::kStampBytes);
  }
  ULong candidates_at(const Int& bytes) const {
    return scratch_ + convert<u64>(bit_cast<u32>(bytes)) + offsetof(CoverScratch, candidates);
  }

  StampBox prepare_edges(const UInt& offset) const {
    const auto scissor = work_.part(work_->scissor);
    const auto corners = [&](u32 axis, const Int& tile) {
      const auto word = [&](u32 i) {
        return read_at<Int>(work_(work_->block), bit_cast<i32>(offset) + (2 * i + axis) * sizeof(u32));
      };
      const Int start = tile * kSubpixels;
      return all_corners(nearest_subpixel(bit_cast<float>(word(0))) - start, word(1) - start, word(2) - start, edges_);
    };
    const Ints xs = corners(0, work_(work_->tile_x)), ys = corners(1, work_(work_->tile_y));
    const auto to_first_pixel = [&](u32 i) { return Pair<Int>{kSubpixels / 2 - xs[i], kSubpixels / 2 - ys[i]}; };
    for (u32 i = 0; i < edges_; ++i) prepare_edge(i, to_first_pixel(i), to_first_pixel((i + 1) % edges_));
    put(kOffset, offset);

    const Int reach = work_(work_->sample_reach);
    const auto [left, right] = pixels_in(extent_of(xs), reach, scissor(scissor->left), scissor(scissor->right));
    const auto [top, bottom] = pixels_in(extent_of(ys), reach, scissor(scissor->top), scissor(scissor->bottom));
    return {left & ~(kStampWidth - 1), top & ~(kStampHeight - 1), right | (kStampWidth - 1),
            bottom | (kStampHeight - 1)};
  }

  // The sum at the tile's corner has up to 48 bits. Floats give the high ones, and integers that wrap the low ones.
  void prepare_edge(u32 edge, const Pair<Int>& from, const Pair<Int>& to) const {
    constexpr float kLargest = 0x1p30F;
    const Int per_column = to.y - from.y, per_row = from.x - to.x;
    const Int unless_top_left = (per_column + (per_row >> 31)) >> 31;
    const Int wrapped = per_column * from.x + per_row * from.y + unless_top_left;
    const auto real = [](const Int& value) { return convert<float>(value); };
    const Float estimate = fma(real(to.y), real(from.x), -real(to.x) * real(from.y)) * (1.0 / kSubpixels);
    const Int rough = convert<i32>(clamp(estimate, -kLargest, kLargest));
    put(kPerColumn + edge, per_column);
    put(kPerRow + edge, per_row);
    put(kAtCorner + edge, rough + ((wrapped - (rough << kSubpixelBits)) >> kSubpixelBits));
    for (u32 sample = 0; samples_ > 1 && sample < samples_; ++sample) {
      const auto [x, y] = stages::sample_offset(sample, samples_);
      const Int moved = per_column * x + per_row * y;
      put(kToSamples + kMostEdges * sample + edge,
          select(work_(work_->sample_reach) == 0, 0, (moved + (wrapped & (kSubpixels - 1))) >> kSubpixelBits));
    }
  }

  // In the order of the triangles.
  void list_candidates(const StampBox& box, const Bool& exists) {
    const Int width = box.right + 1 - box.left, columns = bit_cast<i32>(bit_cast<u32>(width) / kStampWidth);
    const Int stamps = columns * bit_cast<i32>(bit_cast<u32>(box.bottom + 1 - box.top) / kStampHeight);
    const Bool is_small = stamps <= kSmallBox || columns == 1;
    const Int first_stamp = box.left | lane_ << kTriangleShift | box.top << kYShift;
    const Int boxed = select(exists && is_small, stamps, 0), end = inclusive_sum(boxed);
    put(kFirstStamp, first_stamp);
    put(kBoxEnd, end);
    put(kBoxStart, end - boxed);
    put(kRowsPerStamp, rounded((1 << kRowFractionBits) / convert<float>(columns)) + 1);
    put(kRowJump, (kStampHeight << kYShift) - width);

    candidate_bytes_ = boxed_ = 0;
    If(lanes_where(exists && !is_small) != 0, [&] {
      lang::for_each_bit(lanes_where(exists && !is_small && prepare_spans(box, first_stamp, is_small)),
                         [&](const Int& triangle) {
                           list_boxes(of<Int>(triangle, kBoxEnd));
                           list_spans(triangle);
                         });
    });
    list_boxes(of<Int>(kStampLanes - 1, kBoxEnd));
  }

  // Takes the small boxes as one run of stamps, and lists it up to `end`. Here and below a vector is always written
  // whole, and what is not wanted of it is then written over.
  void list_boxes(const Int& end) {
    If(boxed_ != end, [&] {
      const Int before = candidate_bytes_ - boxed_ * sizeof(u32);
      each_vector(boxed_, end, 1, [&](const Int& first) {
        const Int place = first + lane_;
        Int triangle = kStampLanes - 1;
        for (u32 i = 0; i + 1 < kStampLanes; ++i) triangle += bit_cast<i32>(place < of<Int>(i, kBoxEnd));
        const auto own = [&](u32 row) { return shuffle(get(row), triangle); };
        const Int index = place - own(kBoxStart), row = index * own(kRowsPerStamp) >> kRowFractionBits;
        store_stamp(candidates_at(before + first * sizeof(u32)), 0,
                    row * own(kRowJump) + own(kFirstStamp) + index * kStampWidth);
      });
      candidate_bytes_ = before + end * sizeof(u32);
      boxed_ = end;
    });
  }

  /// Gives whether each triangle may reach into its box at all.
  Bool prepare_spans(const StampBox& box, const Int& first_stamp, const Bool& is_small) const {
    Int signs_of_least = 0, signs_of_most = 0;
    for (u32 edge = 0; edge < edges_; ++edge) {
      const Int per_column = get(kPerColumn + edge), per_row = get(kPerRow + edge), corner = get(kAtCorner + edge);
      const Int to_samples = samples_ == 1 ? Int(0) : ((abs(per_column) + abs(per_row)) >> 1) + 1;
      const Int left = per_column * box.left, right = per_column * box.right;
      const Int top = per_row * box.top, bottom = per_row * box.bottom;
      signs_of_least |= corner + min(left, right) + min(top, bottom) - to_samples;
      signs_of_most |= corner + max(left, right) + max(top, bottom) + to_samples;

      const Float slope = convert<float>(per_column), factor = -1 / slope;
      put(kMostInRow + edge, corner + max(per_row, 0) * (kStampHeight - 1) + to_samples);
      put(kToLeft + edge, select(slope > 0, factor, 0));
      put(kToRight + edge, select(slope < 0, factor, 0));
      put(kRightStart + edge, select(slope < 0, Float(0), kTileSize));
    }
    put(kFirstStamp, first_stamp | select(signs_of_least >= 0 && !is_small, Int(1 << kIsInsideBit), 0));
    put(kLeft, convert<float>(box.left));
    put(kRight, convert<float>(box.right));
    put(kBottom, box.bottom);
    return signs_of_most >= 0;
  }

  // Finds, with a lane for each row of stamps, where the edges cross it. It errs only on the wide side.
  void list_spans(const Int& triangle) {
    constexpr float kSlack = 1.0F / 64;
    const Int first_stamp = of<Int>(triangle, kFirstStamp), bottom = of<Int>(triangle, kBottom);
    each_vector(first_stamp >> kYShift, bottom, kStampHeight, [&](const Int& top) {
      const Int y = top + lane_ * kStampHeight;
      Float from = of<Float>(triangle, kLeft), to = of<Float>(triangle, kRight);
      for (u32 edge = 0; edge < edges_; ++edge) {
        const Float value =
            convert<float>(of<Int>(triangle, kMostInRow + edge) + of<Int>(triangle, kPerRow + edge) * y);
        const Float left = value * of<Float>(triangle, kToLeft + edge);
        const Float right = fma(value, of<Float>(triangle, kToRight + edge), of<Float>(triangle, kRightStart + edge));
        from = select(left > from, left, from);
        to = select(right < to, right, to);
      }
      const Int first = rounded(min(from, kTileSize) + (0.5 - kSlack)), last = rounded(max(to, -1) - (0.5 - kSlack));
      const Bool is_crossed = first <= last && y < bottom;
      If(lanes_where(is_crossed) != 0, [&] {
        const Int start = first & ~(kStampWidth - 1);
        const Int bytes = select(is_crossed, ((last - start) & ~(kStampWidth - 1)) + sizeof(u32), 0);
        put(kSpanStarts, start | y << kYShift | (first_stamp & 0xffff & ~kXBits));
        put(kSpanBytes, bytes);
        If(
            lanes_where(bytes > stages::kStampBytes) != 0, [&] { list_rows(2); }, [&] { list_rows(1); });
      });
    });
  }

  // All loads come first, or each would wait to see where the stores before it go.
  void list_rows(u32 vectors_each) {
    const Ints starts = tabulate(kStampLanes, [&](u32 row) { return of<Int>(row, kSpanStarts) + lane_ * kStampWidth; });
    Ints places{candidate_bytes_};
    for (u32 row = 0; row < kStampLanes; ++row) places.push_back(places.back() + of<Int>(row, kSpanBytes));
    for (u32 row = 0; row < kStampLanes; ++row)
      for (u32 i = 0; i < vectors_each; ++i)
        store_stamp(candidates_at(places[row]), i * stages::kStampBytes, starts[row] + i * kStampLanes * kStampWidth);
    candidate_bytes_ = places.back();
  }

  /// The bits of a stamp's pixels that lie outside the scissor, for each sample.
  UInt past_scissor(const Pair<Int>& first) const {
    const auto scissor = work_.part(work_->scissor);
    const auto pixels = [&](bool is_row, u32 index) {
      u32 bits = 0;
      for (u32 lane = 0; lane < kStampLanes; ++lane)
        if (const auto [x, y] = stages::pixel_in_stamp(lane); (is_row ? y : x) == index)
          bits |= Coverage::kEachSample << lane;
      return bits;
    };
    UInt outside = 0;
    for (u32 x = 0; x < kStampWidth; ++x)
      outside |= select(first.x + x < scissor(scissor->left) || first.x + x >= scissor(scissor->right),
                        UInt(pixels(false, x)), 0);
    for (u32 y = 0; y < kStampHeight; ++y)
      outside |= select(first.y + y < scissor(scissor->top) || first.y + y >= scissor(scissor->bottom),
                        UInt(pixels(true, y)), 0);
    return outside;
  }

  /// The words of Stamp::coverage, inverted.
  UInts samples_outside(const Int& triangle, const Pair<Int>& first) const {
    const auto own = [&](u32 row, const Int& rows_further = 0) { return shuffle(get(row, rows_further), triangle); };
    const Ints per_column = tabulate(edges_, [&](u32 edge) { return own(kPerColumn + edge); });
    const Ints per_row = tabulate(edges_, [&](u32 edge) { return own(kPerRow + edge); });
    const Ints centres = tabulate(
        edges_, [&](u32 edge) { return per_column[edge] * first.x + per_row[edge] * first.y + own(kAtCorner + edge); });
    if (samples_ == 1) return {pixels_outside(centres, per_column, per_row)};
    return tabulate(Coverage::word_count(samples_), [&](u32 word) {
      const auto add_sample = [&](const UInt& i, const UInts& before) {
        const Int sample = bit_cast<i32>(i) + word * Coverage::kSamplesInWord;
        const Ints values =
            tabulate(edges_, [&](u32 edge) { return centres[edge] + own(kToSamples + edge, kMostEdges * sample); });
        return UInts{before[0] | pixels_outside(values, per_column, per_row) << i * kStampLanes};
      };
      return lang::iterate(std::min(samples_, Coverage::kSamplesInWord), UInts{0}, add_sample)[0];
    });
  }

  // Eight candidates at once, which are of any of the triangles.
  void cover(const Int& at) const {
    const Int candidate = load_stamp<Int>(candidates_at(at), 0), triangle = candidate >> kTriangleShift;
    const Pair<Int> first{candidate & kXBits, candidate >> kYShift};
    const UInts outside = lang::branch(
        lanes_where((candidate << (31 - kIsInsideBit)) < 0) == kAllLanes,
        [&] { return UInts(Coverage::word_count(samples_), UInt(0)); },
        [&] { return samples_outside(triangle, first); });
    const UInt cut = If(
        work_(work_->scissor_cuts_stamps) != 0, [&] { return past_scissor(first); }, [] { return UInt(0); });
    for (u32 word = 0; word < outside.size(); ++word) {
      const UInt coverable = read_at<UInt>(work_.address_of(work_->coverable), word * sizeof(u32));
      store_stamp(candidates_at(at), to_coverage(word), ~(outside[word] | cut) & coverable);
    }
  }

  static constexpr u32 to_coverage(u32 word) { return (1 + word) * sizeof(CoverScratch::List); }

  void append_covered(const Int& at) {
    const Int candidate = load_stamp<Int>(candidates_at(at), 0);
    const Ints coverage = tabulate(2, [&](u32 word) {
      return word < Coverage::word_count(samples_) ? load_stamp<Int>(candidates_at(at), to_coverage(word)) : Int(0);
    });
    const UInt kept = lanes_where((coverage[0] | coverage[1]) != 0 && lane_ * sizeof(u32) < candidate_bytes_ - at);
    const Int order = lanes_in_order(kept), own = shuffle(candidate, order);
    const Ints record{shuffle(get(kOffset), own >> kTriangleShift),
                      (own & kXBits) << stages::kStampXShift | own >> kYShift << stages::kStampYShift,
                      shuffle(coverage[0], order), shuffle(coverage[1], order)};
    const ULong stamps = work_(work_->stamps) + convert<u64>(listed_ * sizeof(Stamp));
    for (u32 i = 0; i < record.size(); ++i) store_at(stamps, lane_ * sizeof(Stamp) + i * sizeof(u32), record[i]);
    listed_ += bit_cast<u32>(bit_count(kept));
  }

  const u32 samples_, edges_;
  const HostStruct<CoverWork> work_ = launched_work<CoverWork>();
  const ULong scratch_ = work_(work_->scratch);
  const Int lane_ = lane_in_stamp();
  Var<Int> candidate_bytes_;
  Var<Int> boxed_;    // the stamps of small boxes that are candidates so far
  Var<UInt> listed_;  // stamps
};

void write_cover(const CoverKey& key) { Cover(key).write(); }

}  // namespace

const SharedRoutine& cover_routine(const CoverKey& key, runtime::Engine engine) {
  return shared_routine<write_cover>("cover", key, engine);
}

}  // namespace weft::graphics

// Set-up, a vector of primitives at a time. A point or a line is first given three corners of its rectangle, which
// name the vertices that it has, and is then a triangle like any other.
#include <cfloat>

#include "graphics/routines/code.h"

namespace weft::graphics {
namespace {

using stages::kSubpixels;

/// How many times less 1/w may be at another corner than at the first.
constexpr float kMostFall = 16;

struct WindowVertex {
  WindowVertex placed(const Float& x, const Float& y) const {
    const auto snapped = [](const Float& place) { return place + kSubpixelRounder - kSubpixelRounder; };
    return {record, clip, reciprocal_w, {snapped(x), snapped(y)}, {nearest_subpixel(x), nearest_subpixel(y)}};
  }
  WindowVertex moved(const Float& x, const Float& y) const { return placed(at.x + x, at.y + y); }

  Int record;  // its offset
  Floats clip;
  Float reciprocal_w;
  Pair<Float> at{0, 0};   // in subpixels, snapped
  Pair<Int> whole{0, 0};  // the same, as integers
};

UInt marked(Mark mark) { return static_cast<u32>(mark); }

class SetUp {
 public:
  explicit SetUp(Shape shape) : shape_(shape) {}

  void write() {
    Var<Int> first = 0;
    DoWhile([&] {
      set_up_vector(first + lane_in_stamp());
      first += kStampLanes;
      return first < work_.number(work_->count);
    });
    store_at<Int>(work_(work_->result), offsetof(SetUpResult, kept), kept_);
    store_at<UInt>(work_(work_->result), offsetof(SetUpResult, needs_clipping), any_clipped_);
  }

 private:
  Int record_of(const UInt& number) const { return bit_cast<i32>(number * work_(work_->vertex_bytes)); }

  WindowVertex project(const UInt& number) const {
    const Int record = record_of(number);
    const Floats clip =
        tabulate(4, [&](u32 axis) { return read_at<Float>(work_(work_->vertices), record + 4 * axis); });
    const Float reciprocal_w = 1 / clip[3];
    const auto place = [&](u32 axis) {
      if (shape_ == Shape::Widened) return clip[axis] * kSubpixels;
      return fma(clip[axis] * reciprocal_w, work_(work_->scale[axis]) * kSubpixels,
                 work_(work_->offset[axis]) * kSubpixels);
    };
    return WindowVertex{record, clip, reciprocal_w}.placed(place(0), place(1));
  }

  std::vector<WindowVertex> square_around(const WindowVertex& centre) const {
    const Int offset = work_.number(work_->point_size_offset);
    const Float asked = read_at<Float>(work_(work_->vertices), centre.record + offset);
    const Float half = select(offset != 0 && asked > 1, min(asked, kMaxPointSize), 1) * (kSubpixels / 2);
    return {centre.moved(-half, -half), centre.moved(half, -half), centre.moved(-half, half)};
  }

  std::vector<WindowVertex> rectangle_along(const WindowVertex& from, const WindowVertex& to) const {
    const Float x = to.at.x - from.at.x, y = to.at.y - from.at.y;
    const Float scale = work_(work_->line_width) * (kSubpixels / 2) / sqrt(max(fma(x, x, y * y), 1));
    const Float aside = y * scale, down = x * scale;
    return {from.moved(aside, -down), to.moved(aside, -down), from.moved(-aside, down)};
  }

  std::vector<WindowVertex> corners_of(const Int& index) const {
    const auto given = [&](u32 i) { return project(listed(work_->corners[i], index)); };
    if (shape_ == Shape::Point) return square_around(given(0));
    if (shape_ != Shape::Line) return tabulate(3, given);
    const WindowVertex from = given(0);
    return rectangle_along(from, given(1));
  }

  UInt listed(const u32* const& list, const Int& index) const {
    return read_at<UInt>(work_(list), index * sizeof(u32));
  }

  /// False for a NaN too.
  Bool is_within_depths(const WindowVertex& vertex) const {
    const Float &z = vertex.clip[2], &w = vertex.clip[3];
    const Bool is_within = vertex.reciprocal_w > 0 && z >= work_(work_->near) * w && z <= work_(work_->far) * w;
    return shape_ == Shape::Triangle ? is_within : is_within && abs(z) <= FLT_MAX;
  }

  Bool is_in_band(const Range& extent) const {
    const Int reach = convert<i32>(work_(work_->reach) * kSubpixels);
    constexpr auto kCentre = static_cast<i32>(kGuardCentre * kSubpixels);
    return extent.first > kCentre - reach && extent.last < kCentre + reach;
  }

  // A division, so that z = w gives exactly 1.
  Float depth_of(const WindowVertex& vertex) const {
    if (shape_ == Shape::Widened) return vertex.clip[2];
    return fma(vertex.clip[2] / vertex.clip[3], work_(work_->scale[2]), work_(work_->offset[2]));
  }

  /// Whether one plane of the view volume has all three vertices beyond it.
  Bool is_out_of_view(const std::vector<WindowVertex>& vertices) const {
    const auto for_all = [&](auto is_beyond) {
      return is_beyond(vertices[0].clip) && is_beyond(vertices[1].clip) && is_beyond(vertices[2].clip);
    };
    Bool is_out = for_all([&](const Floats& clip) { return clip[2] < work_(work_->near) * abs(clip[3]); }) ||
                  for_all([&](const Floats& clip) { return clip[2] > work_(work_->far) * abs(clip[3]); });
    for (u32 axis = 0; axis < 2; ++axis)
      is_out |= for_all([&](const Floats& clip) { return clip[axis] < -clip[3]; }) ||
                for_all([&](const Floats& clip) { return clip[axis] > clip[3]; });
    return is_out;
  }

  Float depth_bias(const Floats& depths, const Pair<Float>& slopes) const {
    const auto bias = work_.part(work_->bias);
    const Float deepest = max(max(abs(depths[0]), abs(depths[1])), abs(depths[2]));
    const Float float_unit = bit_cast<float>(bit_cast<u32>(deepest) & 0x7f800000) * 0x1p-23;
    const Float unit = select(work_(work_->depth_unit) == 0, float_unit, work_(work_->depth_unit));
    const Float steepest = max(abs(slopes.x), abs(slopes.y)) * kSubpixels;
    const Float offset = fma(steepest, bias(bias->slope), unit * bias(bias->constant)), limit = bias(bias->clamp);
    return select(limit > 0, min(offset, limit), select(limit < 0, max(offset, limit), offset));
  }

  /// Leaves a mark for each line or triangle, and gives which primitives are whole.
  Bool mark(const std::vector<WindowVertex>& v, const Int& index, const Bool& fits_band) {
    const Bool exists = index < work_.number(work_->count);
    Bool is_whole = fits_band && is_within_depths(v[0]) && is_within_depths(v[1]) && is_within_depths(v[2]);
    // A point is kept or dropped by its centre.
    if (const Floats& clip = v[0].clip; shape_ == Shape::Point)
      return exists && is_whole && abs(clip[0]) <= clip[3] && abs(clip[1]) <= clip[3];
    if (shape_ == Shape::Widened) return exists && is_whole;
    // Planes lose precision as they fall from their origin. Clipping gives such a triangle a better one.
    if (shape_ == Shape::Triangle)
      is_whole &= v[0].reciprocal_w <= kMostFall * min(v[1].reciprocal_w, v[2].reciprocal_w);
    const UInt mark = lang::branch(
        lanes_where(exists && !is_whole) != 0,
        [&] {
          const Bool is_out = is_out_of_view(v);
          any_clipped_ |= lanes_where(exists && !is_whole && !is_out);
          return UInts{select(is_whole, marked(Mark::Whole),
                              select(is_out, marked(Mark::OutOfView), marked(Mark::NeedsClipping)))};
        },
        [] { return UInts{marked(Mark::Whole)}; })[0];
    store_at(work_(work_->marks), index * sizeof(Mark), mark);
    return exists && is_whole;
  }

  void set_up_vector(const Int& index) {
    const std::vector<WindowVertex> v = corners_of(index);
    const u32 edges = shape_ == Shape::Triangle ? 3 : 4;
    const Range across = extent_of(all_corners(v[0].whole.x, v[1].whole.x, v[2].whole.x, edges));
    const Range down = extent_of(all_corners(v[0].whole.y, v[1].whole.y, v[2].whole.y, edges));
    const Bool is_whole = mark(v, index, is_in_band(across) && is_in_band(down));

    // Kahan's determinant: its sign is exact.
    const Pair<Float> side{v[1].at.x - v[0].at.x, v[1].at.y - v[0].at.y};
    const Pair<Float> other{v[2].at.x - v[0].at.x, v[2].at.y - v[0].at.y};
    const Float product = other.x * side.y;
    const Float area = fma(side.x, other.y, -product) + fma(-other.x, side.y, product);
    const Bool is_clockwise = area > 0;
    const Bool is_facing = shape_ != Shape::Triangle ? is_clockwise
                                                     : (is_clockwise && work_(work_->keeps_clockwise) != 0) ||
                                                           (area < 0 && work_(work_->keeps_counter_clockwise) != 0);

    const auto scissor = work_.part(work_->scissor);
    const Int reach = work_(work_->sample_reach);
    const Range columns = pixels_in(across, reach, scissor(scissor->left), scissor(scissor->right));
    const Range rows = pixels_in(down, reach, scissor(scissor->top), scissor(scissor->bottom));
    const Bool is_kept = is_whole && is_facing && columns.first <= columns.last && rows.first <= rows.last;

    If(lanes_where(is_kept) != 0, [&] {
      const Float scale = 1 / area;
      const Pair<Float> second{other.y * scale, -other.x * scale}, third{-side.y * scale, side.x * scale};
      const auto slopes_of = [&](const Floats& values) {
        const Float rise = values[1] - values[0], other_rise = values[2] - values[0];
        return Pair<Float>{fma(rise, second.x, other_rise * third.x), fma(rise, second.y, other_rise * third.y)};
      };
      const Floats depths = tabulate(3, [&](u32 i) { return depth_of(v[i]); });
      const Pair<Float> depth_slopes = slopes_of(depths);
      const auto biased = [&] { return depths[0] + depth_bias(depths, depth_slopes); };
      const auto plain = [&] { return depths[0]; };
      const Float depth = shape_ == Shape::Triangle ? If(work_(work_->bias.is_enabled) != 0, biased, plain) : plain();
      const Pair<Float> w_slopes = slopes_of({v[0].reciprocal_w, v[1].reciprocal_w, v[2].reciprocal_w});
      const UInt provoking = listed(work_->provoking, index);
      const Bool faces_back = shape_ == Shape::Triangle ? is_clockwise != (work_(work_->front_is_clockwise) != 0)
                                                        : provoking >= SetUpWork::kFacesBack;
      const auto in_block = [&](const Int& record) { return bit_cast<u32>(record) + work_(work_->vertices_in_block); };
      const auto corner = [&](u32 i, Int Pair<Int>::*axis) {
        return shape_ != Shape::Triangle ? v[i].whole.*axis
                                         : select(is_clockwise, v[i].whole.*axis, v[3 - i].whole.*axis);
      };
      append_reaches(is_kept, columns, rows);
      append(is_kept, v[0].at.x, v[0].at.y, corner(1, &Pair<Int>::x), corner(1, &Pair<Int>::y),                     //
             corner(2, &Pair<Int>::x), corner(2, &Pair<Int>::y), in_block(v[0].record), in_block(v[1].record),      //
             depth, depth_slopes.x, depth_slopes.y, in_block(v[2].record),                                          //
             v[0].reciprocal_w, w_slopes.x, w_slopes.y, in_block(record_of(provoking)) | convert<u32>(faces_back),  //
             second.x * v[1].reciprocal_w, second.y * v[1].reciprocal_w,                                            //
             third.x * v[2].reciprocal_w, third.y * v[2].reciprocal_w);
    });
  }

  void append_reaches(const Bool& is_kept, const Range& columns, const Range& rows) const {
    constexpr u32 kTileBits = std::countr_zero(stages::kTileSize);
    const Int across = (columns.first | columns.last << 16) >> kTileBits;
    const Int down = (rows.first | rows.last << 16) << (8 - kTileBits);
    store_stamp(work_(work_->reaches), kept_ * sizeof(TileReach),
                shuffle((across & 0x00ff00ff) | (down & ~0x00ff00ff), lanes_in_order(lanes_where(is_kept))));
  }

  /// Lanes that are not kept write to a spare triangle, so that no store needs a mask.
  template <class... Words>
  void append(const Bool& is_kept, const Words&... words) {
    static_assert(sizeof...(Words) * sizeof(u32) == sizeof(Triangle));
    const Int rank = select(is_kept, exclusive_sum(convert<i32>(is_kept)), kStampLanes);
    const ULong next = work_(work_->triangles) + convert<u64>(bit_cast<u32>(kept_) * sizeof(Triangle));
    const Int offset = rank * sizeof(Triangle);
    u32 word = 0;
    (store_at(next, offset + sizeof(u32) * word++, bit_cast<u32>(words)), ...);
    kept_ += bit_count(lanes_where(is_kept));
  }

  const Shape shape_;
  const HostStruct<SetUpWork> work_ = launched_work<SetUpWork>();
  Var<Int> kept_;
  Var<UInt> any_clipped_;
};

void write_set_up(Shape shape) { SetUp(shape).write(); }

}  // namespace

const SharedRoutine& set_up_routine(Shape shape, runtime::Engine engine) {
  return shared_routine<write_set_up>("set_up", shape, engine);
}

}  // namespace weft::graphics

// A tap is one texel that a filter reads. Taps are a loop, so that a sample holds the code to decode a texel only once.
#include "builtins/sampling.h"

#include "builtins/sampling_cube.h"
#include "builtins/sampling_lod.h"
#include "builtins/texel.h"

namespace weft::builtins {
namespace {

using abi::Wrap;

/// The taps along one axis: the texel at or before the sample, and for a filter also the next.
struct AxisTaps {
  Ints at;                       ///< Within the level, except that a cube's may be one past its edge.
  std::vector<Bool> is_outside;  ///< On the border, or past a cube's edge.
  Float share;                   ///< Of the second.
};

/// One level of the layer that is sampled.
struct SampledLevel {
  Ints extent;
  Int origin;
};

class Sampling {
 public:
  Sampling(const ImageCall& call, u32 first_channel, u32 channel_count)
      : call_(call),
        view_(call.view),
        sampler_(call.sampler),
        codec_(view_.part(view_->texel), TexelCodec::Usage::Sampled, first_channel, channel_count),
        place_(wrap_all<Float>(call.coordinates.first(call.is_cube() ? 3 : call.axis_count()))) {
    if (!call.is_cube()) return;
    face_.emplace(place_);
    place_ = face_->place(place_);
  }

  Floats filter() const {
    const LevelChoice choice = choose_level(call_);
    const Int first = convert<i32>(choice.level);
    const Float share = choice.level - floor(choice.level);
    const Bool blends = sampler_.has(sampler_->mipmap, abi::Filter::Linear) && view_(view_->levels) > 1;
    // Minus zero is the sum's identity, so a lone tap comes through with its bits.
    const Floats sums = iterate(select(blends, UInt(2), 1), Floats(codec_.count(), Float(-0.0)),
                                [&](const UInt& step, const Floats& before) {
                                  const Float weight = select(step == 0, 1 - share, share);
                                  const Int level = first + select(share > 0, convert<i32>(step), 0);
                                  return add_level(before, level_at(level), choice.is_linear, weight);
                                });
    return call_.compare.empty() ? codec_.scale(sums) : sums;
  }

  /// Integers are never blended.
  UInts nearest() const {
    return read_one(level_at(convert<i32>(choose_level(call_).level)), false, wrap_all<Int>(call_.offset));
  }

  UInts gather() const {
    const SampledLevel level = level_at(0);
    return iterate(4, UInts(4, UInt(0)), [&](const UInt& tap, const UInts& before) {
      return UInts{before[1], before[2], before[3], read_one(level, true, gather_offset(tap))[0]};
    });
  }

 private:
  SampledLevel level_at(const Int& level) const {
    Int origin = view_.element(view_->level_offsets, level);
    if (call_.image.is_arrayed != 0) {
      const u32 layers_each = call_.is_cube() ? 6 : 1;
      const Int asked = convert<i32>(round_even(lang::wrap<Float>(call_.coordinates.back())));
      const Int last = convert<i32>(view_(view_->layers) / layers_each) - 1;
      origin += max(min(asked, last), 0) * (view_.number(view_->layer_pitch) * layers_each);
    }
    return {call_.level_extent(level), origin};
  }

  /// Folds `first` and the texels after it into the image, as far as the repeating and mirroring modes do.
  Ints fold(const Float& first, u32 count, const Int& size, u32 axis) const {
    const auto is = [&](Wrap mode) { return sampler_.has(sampler_->wrap[axis], mode); };
    const auto periodic = [&] {
      const Int period = select(is(Wrap::Repeat), size, size * 2);
      const Float length = convert<float>(period);
      const Int at = convert<i32>(fma(-floor((first + 0.5) / length), length, first));
      return tabulate(count, [&](u32 i) {
        const Int wrapped = i == 0 ? at : select(at + 1 == period, 0, at + 1);
        return min(wrapped, size * 2 - 1 - wrapped);
      });
    };
    const auto mirrored_once = [&] {
      const Int at = convert<i32>(first), flip = select(is(Wrap::MirrorClampToEdge), Int(-1), 0);
      return tabulate(count, [&](u32 i) { return max(at + i, (at + i) ^ flip); });
    };
    return branch(is(Wrap::Repeat) || is(Wrap::MirroredRepeat), periodic, mirrored_once);
  }

  AxisTaps taps_along(u32 axis, const SampledLevel& level, const Bool& is_linear, const Ints& offset, u32 count) const {
    const Int& size = level.extent[axis];
    const Float scale = select(sampler_(sampler_->is_unnormalized) != 0, 1, convert<float>(size));
    const Float position = place_[axis] * scale - select(is_linear, Float(0.5), 0);
    const Float first = offset.empty() ? floor(position) : floor(position) + convert<float>(offset[axis]);
    AxisTaps taps{.share = select(is_linear, position - floor(position), 0)};
    if (face_) {
      const Int at = clamp(convert<i32>(first), -1, select(is_linear, size, size - 1));
      taps.at = tabulate(count, [&](u32 i) { return at + i; });
      taps.is_outside = tabulate(count, [&](u32 i) { return unsigned_greater_equal(taps.at[i], size); });
      return taps;
    }
    const Ints folded = fold(first, count, size, axis);
    const Bool has_border = sampler_.has(sampler_->wrap[axis], Wrap::ClampToBorder);
    taps.at = tabulate(count, [&](u32 i) { return clamp(folded[i], 0, size - 1); });
    taps.is_outside = tabulate(count, [&](u32 i) { return has_border && taps.at[i] != folded[i]; });
    return taps;
  }

  Int index_of(const SampledLevel& level, const Ints& at) const {
    if (!face_) return level.origin + linear_index(at, level.extent);
    const Int& size = level.extent[0];
    const Ints texel = branch(
        unsigned_greater_equal(at[0], size) || unsigned_greater_equal(at[1], size),
        [&] { return face_->across_edge(at[0], at[1], size); },
        [&] {
          return Ints{at[0], at[1], face_->number()};
        });
    return level.origin + texel[2] * view_.number(view_->layer_pitch) +
           linear_index({texel[0], texel[1]}, level.extent);
  }

  TexelPlace texel_at(const Int& index, const Bool& is_read) const {
    return {view_(view_->data), index, is_read, {ir::Space::Constant}};
  }

  /// Passes unscaled values on, or for a depth comparison gives 1 or 0.
  Floats compared(const Floats& unscaled) const {
    if (call_.compare.empty()) return unscaled;
    const Float asked = lang::wrap<Float>(call_.compare[0]), depth = codec_.scale(unscaled)[0];
    const Float reference = select(codec_.is_unorm(), saturate(asked), asked);
    // A comparison's number has a bit for each of less, equal and greater.
    const UInt outcome = select(reference < depth, 0, select(reference == depth, UInt(1), 2));
    return {convert<float>(convert<i32>(sampler_(sampler_->compare) >> outcome & 1))};
  }

  Floats border() const { return compared(codec_.unscaled_border(sampler_(sampler_->border))); }

  static Floats add_weighted(const Floats& sums, const Float& weight, const Floats& values) {
    return tabulate(sums.size(), [&](u32 i) { return fma(weight, values[i], sums[i]); });
  }

  Floats add_level(const Floats& before, const SampledLevel& level, const Bool& is_linear, const Float& weight) const {
    const Ints offset = wrap_all<Int>(call_.offset);
    const std::vector<AxisTaps> axes =
        tabulate(place_.size(), [&](u32 axis) { return taps_along(axis, level, is_linear, offset, 2); });
    std::vector<Floats> weights;
    Floats outside;
    for (const AxisTaps& taps : axes) {
      const Floats whole{1 - taps.share, taps.share};
      const Floats lost = tabulate(2, [&](u32 i) { return select(taps.is_outside[i], whole[i], 0); });
      weights.push_back(face_ ? whole : Floats{whole[0] - lost[0], whole[1] - lost[1]});
      outside.push_back(lost[0] + lost[1]);
    }

    const Bool may_be_linear = (sampler_(sampler_->minify) | sampler_(sampler_->magnify)) != 0;
    Floats sums =
        iterate(select(may_be_linear, UInt(1 << axes.size()), 1), before, [&](const UInt& tap, const Floats& so_far) {
          const auto pick = [&](u32 axis, const auto& pair) {
            return select((tap & 1 << axis) == 0, pair[0], pair[1]);
          };
          Float share = pick(0, weights[0]);
          for (u32 axis = 1; axis < axes.size(); ++axis) share *= pick(axis, weights[axis]);
          // A cube has no texel past a corner. The average of the three that meet there stands for it.
          if (face_)
            share = select(pick(0, axes[0].is_outside) && pick(1, axes[1].is_outside), 0,
                           fma(outside[0] * outside[1], 1.0 / 3, share));
          share *= weight;
          // A tap of no weight is not read, so it cannot bring an infinity or a NaN.
          const Int index = index_of(level, tabulate(axes.size(), [&](u32 axis) { return pick(axis, axes[axis].at); }));
          return add_weighted(so_far, share, compared(codec_.read_unscaled(texel_at(index, share != 0))));
        });
    if (face_) return sums;

    Float inside = 1 - outside[0];
    for (u32 axis = 1; axis < axes.size(); ++axis) inside *= 1 - outside[axis];
    return branch(
        inside < 1, [&] { return add_weighted(sums, (1 - inside) * weight, border()); }, [&] { return sums; });
  }

  /// The bits of the first texel that a filter would read.
  UInts read_one(const SampledLevel& level, const Bool& is_linear, const Ints& offset) const {
    Ints at;
    Bool is_border = false;
    for (u32 axis = 0; axis < place_.size(); ++axis) {
      const AxisTaps taps = taps_along(axis, level, is_linear, offset, 1);
      at.push_back(taps.at[0]);
      if (!face_) is_border |= taps.is_outside[0];
    }
    const TexelPlace place = texel_at(index_of(level, at), true);
    const auto or_border = [&](const auto& texel, const auto& border) {
      return tabulate(texel.size(), [&](u32 i) { return select(is_border, border[i], texel[i]); });
    };
    const UInt border = sampler_(sampler_->border);
    if (call_.image.texel == ir::Type::I32) {
      const UInts texel = codec_.read_integers(place);
      return or_border(texel, codec_.integer_border(border));
    }
    const Floats texel = codec_.read_unscaled(place);
    const Floats unscaled = or_border(texel, codec_.unscaled_border(border));
    const Floats values = call_.compare.empty() ? codec_.scale(unscaled) : compared(unscaled);
    return tabulate(values.size(), [&](u32 i) { return bit_cast<u32>(values[i]); });
  }

  /// A gather goes anticlockwise from the lower left, unless each tap has an offset of its own.
  Ints gather_offset(const UInt& tap) const {
    constexpr u32 kTapsPastFirst[] = {0b0110, 0b0011};
    return tabulate(2, [&](u32 axis) {
      if (call_.offsets.empty()) {
        const Int step = convert<i32>(UInt(kTapsPastFirst[axis]) >> tap & 1);
        return call_.offset.empty() ? step : step + lang::wrap<Int>(call_.offset[axis]);
      }
      Int offset = lang::wrap<Int>(call_.offsets[axis]);
      for (u32 i = 1; i < 4; ++i) offset = select(tap == i, lang::wrap<Int>(call_.offsets[2 * i + axis]), offset);
      return offset;
    });
  }

  const ImageCall& call_;
  const Record<abi::ImageView>& view_;
  const Record<abi::Sampler>& sampler_;
  TexelCodec codec_;
  Floats place_;  // in the image, or on the face
  std::optional<CubeFace> face_;
};

}  // namespace

std::vector<ir::Value> sample_image(const ImageCall& call) {
  const Sampling sampling(call, 0, call.compare.empty() ? 4 : 1);
  return call.image.texel == ir::Type::I32 ? unwrap_all(sampling.nearest()) : unwrap_all(sampling.filter());
}

std::vector<ir::Value> gather_image(const ImageCall& call) {
  const UInts bits = Sampling(call, call.image.component % 4, 1).gather();
  if (call.image.texel == ir::Type::I32) return unwrap_all(bits);
  return unwrap_all(tabulate(4, [&](u32 i) { return bit_cast<float>(bits[i]); }));
}

}  // namespace weft::builtins

// Blending, logic ops, write masks and resolving, in the attachment's own precision.
#include "graphics/routines/code.h"
#include "stages/packing.h"

namespace weft::graphics {
namespace {

using image::Encoding;

Floats as_floats(const UInts& bits) {
  return tabulate(bits.size(), [&](u32 i) { return bit_cast<float>(bits[i]); });
}
UInts as_bits(const Floats& floats) {
  return tabulate(floats.size(), [&](u32 i) { return bit_cast<u32>(floats[i]); });
}

/// One stamp of a colour tile.
struct ColorStamp {
  const image::Format& format;
  ULong planes;  ///< From the stamp's place in the first.

  u32 offset_of(u32 sample, u32 word) const { return (sample * stages::word_count(format) + word) * kPlanePitch; }
  UInts load(u32 sample) const {
    return tabulate(stages::word_count(format),
                    [&](u32 word) { return load_stamp<UInt>(planes, offset_of(sample, word)); });
  }
  void store(u32 sample, const UInts& words) const {
    for (u32 word = 0; word < words.size(); ++word) store_stamp(planes, offset_of(sample, word), words[word]);
  }
};

struct BlendInputs {
  Floats source, second_source, destination, constants;

  /// None for a factor of 1. In a signed format it may reach 2, which Khronos's tests expect not to be clamped.
  std::optional<Float> factor(BlendFactor which, u32 i) const {
    switch (which) {
      case BlendFactor::Zero: return 0;
      case BlendFactor::SrcColor: return source[i];
      case BlendFactor::OneMinusSrcColor: return 1 - source[i];
      case BlendFactor::DstColor: return destination[i];
      case BlendFactor::OneMinusDstColor: return 1 - destination[i];
      case BlendFactor::SrcAlpha: return source[3];
      case BlendFactor::OneMinusSrcAlpha: return 1 - source[3];
      case BlendFactor::DstAlpha: return destination[3];
      case BlendFactor::OneMinusDstAlpha: return 1 - destination[3];
      case BlendFactor::ConstantColor: return constants[i];
      case BlendFactor::OneMinusConstantColor: return 1 - constants[i];
      case BlendFactor::ConstantAlpha: return constants[3];
      case BlendFactor::OneMinusConstantAlpha: return 1 - constants[3];
      case BlendFactor::SrcAlphaSaturate:
        return i == 3 ? std::nullopt : std::optional<Float>(min(source[3], 1 - destination[3]));
      case BlendFactor::Src1Color: return second_source[i];
      case BlendFactor::OneMinusSrc1Color: return 1 - second_source[i];
      case BlendFactor::Src1Alpha: return second_source[3];
      case BlendFactor::OneMinusSrc1Alpha: return 1 - second_source[3];
      default: return std::nullopt;
    }
  }

  // A factor of Zero drops its term, so an infinity or a NaN there does not spread.
  Float blend(const BlendEquation& equation, u32 i) const {
    if (equation.op == BlendOp::Min) return min(source[i], destination[i]);
    if (equation.op == BlendOp::Max) return max(source[i], destination[i]);
    const Float own = equation.op == BlendOp::ReverseSubtract ? -source[i] : source[i];
    const Float stored = equation.op == BlendOp::Subtract ? -destination[i] : destination[i];
    const std::optional<Float> own_factor = factor(equation.source, i), stored_factor = factor(equation.destination, i);
    const Float own_term = equation.source == BlendFactor::Zero ? Float(0) : own_factor ? own * *own_factor : own;
    if (equation.destination == BlendFactor::Zero) return own_term;
    return stored_factor ? fma(stored, *stored_factor, own_term) : stored + own_term;
  }

  /// The same in codes up to `largest`, for the op Add. Nothing is negative, and the destination needs no scaling.
  Float add_codes(const BlendEquation& equation, u32 i, const Float& code, float largest) const {
    const Float own = source[i] * (factor(equation.source, i).value_or(1) * largest);
    const std::optional<Float> stored_factor = factor(equation.destination, i);
    const Float sum = stored_factor ? fma(code, *stored_factor, own) : code + own;
    const bool is_mean = equation.destination == BlendFactor::OneMinusSrcAlpha &&
                         (equation.source == BlendFactor::SrcAlpha || (i == 3 && equation.source == BlendFactor::One));
    return is_mean ? sum : select(sum < largest, sum, largest);
  }
};

/// An op's number is its truth table.
UInt combine_bits(LogicOp op, const UInt& own, const UInt& stored) {
  const UInts minterms{own & stored, own & ~stored, ~own & stored, ~own & ~stored};
  UInt result = 0;
  for (u32 i = 0; i < minterms.size(); ++i)
    if ((static_cast<u32>(op) >> i & 1) != 0) result |= minterms[i];
  return result;
}

class Blend {
 public:
  explicit Blend(const BlendKey& key) : key_(key), format_(*key.format) {}

  void write() const {
    lang::for_each_bit(work_(work_->which), [&](const Int& index) { merge_stamp(bit_cast<u32>(index)); });
  }

 private:
  UInts shaded(const ULong& color, const UInt& index) const {
    const ULong own = color + convert<u64>(index * stages::kStampBytes);
    return tabulate(4, [&](u32 i) { return load_stamp<UInt>(own, i * sizeof(FragmentOutputs::Row)); });
  }

  /// What goes into a blend is first brought into a normalised format's range.
  Floats in_range(const Floats& color) const {
    return tabulate(4, [&](u32 i) -> Float {
      if (format_.encoding == Encoding::Snorm) return clamp(color[i], -1, 1);
      return format_.encoding == Encoding::Unorm || format_.encoding == Encoding::Srgb ? saturate(color[i]) : color[i];
    });
  }

  /// What a shader gave for one stamp.
  struct Colors {
    UInts first, second;
  };

  UInts blended(const Colors& colors, const UInts& stored) const {
    if (key_.color == BlendEquation() && key_.alpha == BlendEquation()) return stages::pack(format_, colors.first);
    const BlendInputs inputs{in_range(as_floats(colors.first)), in_range(as_floats(colors.second)),
                             as_floats(stages::unpack(format_, stored)),
                             in_range(tabulate(4, [&](u32 i) { return work_(work_->constants[i]); }))};
    const auto equation = [&](u32 i) { return i < 3 ? key_.color : key_.alpha; };
    if (format_.encoding != Encoding::Unorm || key_.color.op != BlendOp::Add || key_.alpha.op != BlendOp::Add)
      return stages::pack(format_, as_bits(tabulate(4, [&](u32 i) { return inputs.blend(equation(i), i); })));
    return stages::pack_unorm_codes(format_, tabulate(4, [&](u32 i) {
                                      return inputs.add_codes(equation(i), i, stages::unorm_code(format_, i, stored),
                                                              format_.fields[i].mask());
                                    }));
  }

  UInts merged(const Colors& colors, const UInts& stored) const {
    const UInts words = blended(colors, stored);
    std::array<u32, 4> written{};
    for (u32 i = 0; i < 4; ++i)
      if ((key_.write_mask >> i & 1) != 0)
        written[format_.fields[i].offset / 32] |= format_.fields[i].mask() << format_.fields[i].offset % 32;
    return tabulate(words.size(), [&](u32 i) {
      const UInt word = key_.logic_op == LogicOp::Copy ? words[i] : combine_bits(key_.logic_op, words[i], stored[i]);
      return key_.replaces() ? word : (word & written[i]) | (stored[i] & ~written[i]);
    });
  }

  void merge_stamp(const UInt& index) const {
    const auto stamp = HostStruct<Stamp>::at(work_(work_->stamps) + convert<u64>(index * sizeof(Stamp)));
    const Coverage coverage = Coverage::load(stamp.address(), key_.samples, true);
    const ColorStamp tile{format_, work_(work_->tile.planes) + convert<u64>(stamp(stamp->offset))};
    const Colors colors{shaded(work_(work_->color), index), shaded(work_(work_->second_color), index)};
    const auto merge = [&](u32 sample, const UInts& stored, const UInts& words) {
      tile.store(sample,
                 tabulate(words.size(), [&](u32 i) { return select(coverage.has(sample), words[i], stored[i]); }));
    };
    const UInts first = tile.load(0);
    merge(0, first, merged(colors, first));
    if (key_.samples == 1) return;

    const ULong flag = work_(work_->tile.is_split) + convert<u64>(stamp(stamp->offset) / stages::kStampBytes);
    const UInt was_split = load_at<UInt>(flag, 0, 1);
    const Bool is_split = (was_split != 0 && !(coverage.is_whole() && key_.replaces())) || coverage.splits_a_pixel();
    store_at(flag, 0, convert<u32>(is_split), 1);
    If(is_split, [&] {
      for (u32 sample = 1; sample < key_.samples; ++sample) {
        const UInts own = tile.load(sample);
        const UInts stored = tabulate(own.size(), [&](u32 i) { return select(was_split != 0, own[i], first[i]); });
        merge(sample, stored, merged(colors, stored));
      }
    });
  }

  const BlendKey& key_;
  const image::Format& format_;
  const HostStruct<BlendWork> work_ = launched_work<BlendWork>();
};

void write_blend(const BlendKey& key) { Blend(key).write(); }

/// Of so many samples from `first`, in pairs, so that equal ones give an exact sum.
Floats sum_of(const ColorStamp& tile, u32 first, u32 count) {
  if (count == 1) return as_floats(stages::unpack(tile.format, tile.load(first)));
  const Floats low = sum_of(tile, first, count / 2), high = sum_of(tile, first + count / 2, count / 2);
  return tabulate(4, [&](u32 i) { return low[i] + high[i]; });
}

struct ResolveKey {
  const image::Format* format;
  u32 samples;
  auto operator<=>(const ResolveKey&) const = default;
};

void write_resolve(const ResolveKey& key) {
  const auto work = launched_work<ColorPlanes>();
  For(Int(0), stages::kTileStamps, [&](const Int& index) {
    If(load_at<UInt>(work(work->is_split), index, 1) != 0, [&] {
      const ColorStamp tile{*key.format, work(work->planes) + convert<u64>(bit_cast<u32>(index) * stages::kStampBytes)};
      const Floats sum = sum_of(tile, 0, key.samples);
      tile.store(0,
                 stages::pack(*key.format, as_bits(tabulate(4, [&](u32 i) { return sum[i] * (1.0 / key.samples); }))));
    });
  });
}

}  // namespace

const SharedRoutine& blend_routine(const BlendKey& key, runtime::Engine engine) {
  return shared_routine<write_blend>("blend", key, engine);
}

const SharedRoutine& resolve_routine(const image::Format& format, u32 samples, runtime::Engine engine) {
  return shared_routine<write_resolve>("resolve", ResolveKey{&format, samples}, engine);
}

}  // namespace weft::graphics

#include "builtins/images/taps.h"

#include <algorithm>

#include "builtins/images/srgb.h"
#include "builtins/math/float_format.h"
#include "image/decoded.h"

namespace weft::builtins {
namespace {

using image::Encoding;

/// A field that can be converted where it lies needs no shift. One that holds the sign bit cannot.
u32 shift_left_in(image::Field field) { return field.offset % 32 + field.bits < 32 ? field.offset % 32 : 0; }

/// The places below the point in a packed byte. Each step of a filter errs by at most half of the last.
constexpr u32 kByteFractionBits = 6;

bool is_four_bytes(const image::Format& format) {
  return format.encoding == Encoding::Unorm && format.bytes == 4 &&
         std::ranges::all_of(format.fields, [](image::Field field) { return field.bits == 8; });
}

// Packing changes a result's last bits, so it must not depend on which channels are wanted.
bool filters_packed(const RoutineClass& routine) {
  const abi::Sampler& modes = routine.sampler;
  return (is_four_bytes(routine.format()) || &routine.format() == &image::linear_light_format()) &&
         routine.is_ever_linear() && !routine.kind.compares() && modes.reduction == abi::Reduction::Average &&
         modes.border != abi::Border::Custom;
}

// Linear light has been rounded already, so its last bit does not matter. 1 still comes out exact.
Float divided(const Float& code, double unit, const image::Format& format) {
  return &format == &image::linear_light_format() && unit == 0x7fff ? code * (1 / unit) : divided_exactly(code, unit);
}

bool is_one_in(abi::Border border, u32 component) {
  return border == abi::Border::OpaqueWhite || (border == abi::Border::OpaqueBlack && component == 3);
}

}  // namespace

TapReader::TapReader(const RoutineClass& routine, u32 wanted)
    : format_(routine.format()),
      swizzles_(image::swizzles_of(routine.view)),
      is_packed_(filters_packed(routine)),
      is_filtered_(routine.is_ever_linear()),
      shares_loads_(routine.kind.shares_loads()) {
  const auto add = [](std::vector<u32>& list, u32 number) {
    if (std::ranges::count(list, number) == 0) list.push_back(number);
  };
  for (u32 channel = 0; channel < 4; ++channel) {
    const auto component = static_cast<u32>(swizzles_[channel]);
    if ((wanted >> channel & 1) == 0 || component >= 4 || format_.fields[component].bits == 0) continue;
    add(components_, component);
    if (is_packed_) add(pairs_, packing_of(component).pair);
  }
}

TapReader::Packing TapReader::packing_of(u32 component) const {
  const image::Field field = format_.fields[component];
  const u32 offset = field.offset;
  if (word_count() == 1) return {offset / 8 % 2, offset / 16, field.mask() << kByteFractionBits};
  return {offset / 32, offset / 16 % 2, field.mask() << offset % 16};
}

bool TapReader::has_infinities() const {
  return format_.encoding == Encoding::Float32 || format_.encoding == Encoding::Float16 ||
         format_.encoding == Encoding::Ufloat;
}

ULong TapReader::moved(const ULong& base, const Int& texels) const {
  return base + convert<u64>(convert<u32>(texels)) * format_.bytes;
}

UInts TapReader::load_bytes(const ULong& base, const Int& offset, u32 bytes) const {
  const ir::Access access{.bytes = static_cast<u8>(std::min(bytes, 4U))};
  return tabulate((bytes + 3) / 4,
                  [&](u32 word) { return lang::load_at<UInt>(base, offset + 4 * word, true, access); });
}

UInts TapReader::load(const ULong& base, const Int& offset) const { return load_bytes(base, offset, format_.bytes); }

UInts TapReader::load_nearby(const ULong& base, const Int& index, const Int& row_pitch) const {
  const auto load_from = [&](const Int& at) { return load(base, offset_of(at)); };
  const Int first = first_lane(index), lane = jit::lane_index();
  const auto load_row_or_any = [&] {
    return branch(
        all(index == first + lane), [&] { return load_from(first + lane); }, [&] { return load_from(index); });
  };
  if (!shares_loads_ || word_count() > 1) return load_row_or_any();

  // A stamp is two quads side by side. A row of lanes that starts at its first texel, and one that ends at its last,
  // hold all eight.
  constexpr i32 kWidth = abi::Batch::kLanesAtOnce / 2;
  const Int x = (lane & 1) + (lane >> 2) * 2, y = lane >> 1 & 1, pitch = max(row_pitch, kWidth);
  const auto load_stamp = [&] {
    const UInts upper = load_from(first + lane), lower = load_from(first + (pitch - kWidth) + lane);
    return tabulate(upper.size(),
                    [&](u32 i) { return shuffle(select(lane < kWidth, upper[i], lower[i]), x + y * kWidth); });
  };
  return branch(all(index == first + (x + y * pitch)), load_stamp, load_row_or_any);
}

UInts TapReader::load_pair(const ULong& base, const Int& offset) const {
  UInts words = load_bytes(base, offset, 2 * format_.bytes);
  // What lies above the first texel in its word does no harm, since each component is masked.
  if (words.size() == 1) words.push_back(words[0] >> 8 * format_.bytes);
  return words;
}

Float TapReader::load_half_each(const ULong& base, const Int& offset) {
  const UInt half = lang::load_at<UInt>(base, offset + jit::lane_index() * 2, true, {.bytes = 2});
  return lang::emit<Float>(ir::Op::UnpackHalf, half);
}

Floats TapReader::wanted_of(std::span<const Float> halves) const {
  return tabulate(components_.size(), [&](u32 i) { return halves[format_.fields[components_[i]].offset / 16]; });
}

UInts TapReader::or_zeros(const Bool& keeps, const UInts& words) {
  return tabulate(words.size(), [&](u32 i) { return select(keeps, words[i], 0); });
}

Encoding TapReader::encoding_of(u32 component) const {
  return format_.encoding == Encoding::Srgb && component == 3 ? Encoding::Unorm : format_.encoding;
}

Floats TapReader::decode(const UInts& words) const {
  return tabulate(value_count(), [&](u32 i) {
    if (!is_packed_) return decode_component(components_[i], words);
    if (word_count() > 1) return bit_cast<float>(words[pairs_[i]]);
    const UInt moved = pairs_[i] == 0 ? words[0] << kByteFractionBits : words[0] >> (8 - kByteFractionBits);
    return bit_cast<float>(moved & 0x00ff00ff << kByteFractionBits);
  });
}

Float TapReader::decode_component(u32 component, const UInts& words) const {
  const image::Field field = format_.fields[component];
  const UInt& word = words[field.offset / 32];
  const u32 shift = field.offset % 32;
  const auto code = [&](u32 moved_to = 0) {
    return convert<i32>(word >> (shift - moved_to) & field.mask() << moved_to);
  };
  const auto signed_code = [&] { return convert<i32>(word << (32 - shift - field.bits)) >> (32 - field.bits); };
  switch (encoding_of(component)) {
    case Encoding::Unorm: return convert<float>(code(shift_left_in(field)));
    case Encoding::Snorm: return max(convert<float>(signed_code()), -unit_of(component));
    case Encoding::Sint: return bit_cast<float>(signed_code());
    case Encoding::Float16: return lang::emit<Float>(ir::Op::UnpackHalf, code());
    case Encoding::Ufloat: return lang::emit<Float>(ir::Op::UnpackHalf, code() << (15 - field.bits));
    case Encoding::SharedExponent:
      return convert<float>(code()) * bit_cast<float>(((word >> 27) + (127 - 15 - 9)) << 23);
    case Encoding::Srgb:
      // The exact table costs a gather, which is more than a filter's own precision is worth.
      if (is_filtered_) return srgb_code_to_linear(convert<float>(code()));
      return lang::load_at<Float>(ULong(reinterpret_cast<uintptr_t>(image::srgb_table().data())), code() * 4, true,
                                  {ir::Space::Constant}, ir::kInvariant);
    default: return bit_cast<float>(code());
  }
}

double TapReader::unit_of(u32 component) const {
  const image::Field field = format_.fields[component];
  if (encoding_of(component) == Encoding::Unorm) return field.mask() << shift_left_in(field);
  return format_.encoding == Encoding::Snorm ? field.sign() - 1 : 1;
}

Floats TapReader::border(abi::Border border, const HostStruct<abi::Sampler>& sampler) const {
  return tabulate(value_count(), [&](u32 i) {
    if (!is_packed_) return border_component(components_[i], border, sampler);
    u32 bits = 0;
    for (const u32 component : components_)
      if (const auto [pair, half, unit] = packing_of(component); pair == pairs_[i] && is_one_in(border, component))
        bits |= unit << 16 * half;
    return bit_cast<float>(UInt(bits));
  });
}

Float TapReader::border_component(u32 component, abi::Border border, const HostStruct<abi::Sampler>& sampler) const {
  if (border != abi::Border::Custom) {
    const bool is_one = is_one_in(border, component);
    return format_.is_integer() ? bit_cast<float>(UInt(is_one ? 1 : 0)) : Float(is_one ? unit_of(component) : 0);
  }
  Float given = bit_cast<float>(sampler(sampler->border_color[component]));
  if (format_.is_integer()) return given;
  // Neither leaves a minus zero, which a sum of taps would not keep.
  if (format_.encoding >= Encoding::Float32) return given + 0.0;
  return fma(clamp(given, format_.encoding == Encoding::Snorm ? -1 : 0, 1), unit_of(component), 0);
}

Float TapReader::scaled(u32 i, const Floats& values) const {
  if (is_packed_) {
    const auto [pair, half, unit] = packing_of(components_[i]);
    const UInt both = bit_cast<u32>(values[std::ranges::find(pairs_, pair) - pairs_.begin()]);
    return divided(convert<float>(convert<i32>(both >> 16 * half & 0xffff)), unit, format_);
  }
  const auto unit = static_cast<float>(unit_of(components_[i]));
  if (unit == 1) return values[i];
  return format_.fields[components_[i]].bits > 16 ? values[i] / unit : divided(values[i], unit, format_);
}

Floats TapReader::channels(const Floats& values) const {
  return swizzle(tabulate(components_.size(), [&](u32 i) { return scaled(i, values); }));
}

Floats TapReader::swizzle(const Floats& scaled) const {
  return tabulate(4, [&](u32 channel) -> Float {
    const image::Swizzle source = swizzles_[channel];
    const auto found = std::ranges::find(components_, static_cast<u32>(source));
    if (found != components_.end()) return scaled[found - components_.begin()];
    if (source != image::Swizzle::A && source != image::Swizzle::One) return 0;
    return format_.is_integer() ? bit_cast<float>(UInt(1)) : Float(1);
  });
}

}  // namespace weft::builtins

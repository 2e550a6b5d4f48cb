#include "blending.h"

#include <bit>
#include <cstring>

namespace weft::graphics::oracle {
namespace {

using image::Encoding;
using TexelBytes = std::array<std::byte, 16>;

bool is_fixed_point(const image::Format& format) {
  return format.encoding == Encoding::Unorm || format.encoding == Encoding::Snorm || format.encoding == Encoding::Srgb;
}

/// The sRGB curves may be approximated, to a tenth of a step.
Interval with_conversion_error(const image::Format& format, u32 component, Interval value) {
  const double size = value.magnitude();
  if (format.encoding != Encoding::Srgb || component == 3)
    return value.widened(is_fixed_point(format) ? 0x1p-23 * size : 0);
  const double step = std::max(2.275 * std::pow(size, 7.0 / 12), 1 / 12.92) / 255;
  return value.widened(step / 10);
}

u32 word_of(const image::Format& format, double value) {
  return format.is_integer() ? static_cast<u32>(static_cast<i64>(value))
                             : std::bit_cast<u32>(static_cast<float>(value));
}

void copy_components(const image::Format& format, u32 mask, const std::byte* from, std::byte* to) {
  if (mask == 0xf) return void(std::memcpy(to, from, format.bytes));
  for (u32 k = 0; k < 4; ++k) {
    const image::Field field = format.fields[k];
    for (u32 bit = field.offset; (mask >> k & 1) != 0 && bit < u32{field.offset} + field.bits; ++bit)
      to[bit / 8] ^= (to[bit / 8] ^ from[bit / 8]) & std::byte{1} << bit % 8;
  }
}

Interval factor_of(BlendFactor factor, u32 k, const Color& source, const Color& second, const Color& destination,
                   const Color& constant) {
  const Interval one = 1;
  switch (factor) {
    case BlendFactor::Zero: return 0;
    case BlendFactor::One: return 1;
    case BlendFactor::SrcColor: return source[k];
    case BlendFactor::OneMinusSrcColor: return one - source[k];
    case BlendFactor::DstColor: return destination[k];
    case BlendFactor::OneMinusDstColor: return one - destination[k];
    case BlendFactor::SrcAlpha: return source[3];
    case BlendFactor::OneMinusSrcAlpha: return one - source[3];
    case BlendFactor::DstAlpha: return destination[3];
    case BlendFactor::OneMinusDstAlpha: return one - destination[3];
    case BlendFactor::ConstantColor: return constant[k];
    case BlendFactor::OneMinusConstantColor: return one - constant[k];
    case BlendFactor::ConstantAlpha: return constant[3];
    case BlendFactor::OneMinusConstantAlpha: return one - constant[3];
    case BlendFactor::SrcAlphaSaturate: return k == 3 ? one : lesser(source[3], one - destination[3]);
    case BlendFactor::Src1Color: return second[k];
    case BlendFactor::OneMinusSrc1Color: return one - second[k];
    case BlendFactor::Src1Alpha: return second[3];
    case BlendFactor::OneMinusSrc1Alpha: return one - second[3];
  }
  return 0;
}

std::byte apply(LogicOp op, std::byte s, std::byte d) {
  // An op's number is its truth table.
  const auto where = [&](u32 row, std::byte bits) {
    return (static_cast<u32>(op) >> row & 1) != 0 ? bits : std::byte();
  };
  return where(0, s & d) | where(1, s & ~d) | where(2, ~s & d) | where(3, ~s & ~d);
}

bool combine_bits(LogicOp op, const Color& source, u32 write_mask, const Bounds& bounds) {
  TexelBytes low{}, high{};
  Bounds{bounds.format, low.data(), high.data()}.write(source);
  if (low != high || std::memcmp(bounds.low, bounds.high, bounds.format.bytes) != 0) return false;
  for (u32 i = 0; i < bounds.format.bytes; ++i) low[i] = apply(op, low[i], bounds.low[i]);
  copy_components(bounds.format, write_mask, low.data(), bounds.low);
  copy_components(bounds.format, write_mask, low.data(), bounds.high);
  return true;
}

}  // namespace

std::array<double, 4> numbers_of(const image::Format& format, const image::Texel& texel) {
  std::array<double, 4> numbers;
  for (u32 k = 0; k < 4; ++k) {
    numbers[k] = std::bit_cast<float>(texel[k]);
    if (format.encoding == Encoding::Uint) numbers[k] = texel[k];
    if (format.encoding == Encoding::Sint) numbers[k] = static_cast<i32>(texel[k]);
  }
  return numbers;
}

Color Bounds::read() const {
  const auto least = numbers_of(format, image::decode_texel(format, low));
  const auto most = numbers_of(format, image::decode_texel(format, high));
  return {{{least[0], most[0]}, {least[1], most[1]}, {least[2], most[2]}, {least[3], most[3]}}};
}

void Bounds::write(const Color& color, u32 write_mask) const {
  image::Texel least, most;
  for (u32 k = 0; k < 4; ++k) {
    const Interval range = with_conversion_error(format, k, color[k]);
    least[k] = word_of(format, range.low);
    most[k] = word_of(format, range.high);
  }
  TexelBytes bytes{};
  image::encode_texel(format, least, bytes.data());
  copy_components(format, write_mask, bytes.data(), low);
  image::encode_texel(format, most, bytes.data());
  copy_components(format, write_mask, bytes.data(), high);
}

Interval quantised(const image::Format& format, Interval value) {
  TexelBytes low{}, high{};
  const Bounds bounds{format, low.data(), high.data()};
  bounds.write({value});
  return bounds.read()[0];
}

bool blend(const Blending& state, u32 target, Color source, Color second_source, const Bounds& bounds) {
  const image::Format& format = bounds.format;
  const TargetBlend& own = state.targets[target];
  const bool takes_logic = format.is_integer() || (is_fixed_point(format) && format.encoding != Encoding::Srgb);
  if (state.uses_logic_op && takes_logic) return combine_bits(state.logic_op, source, own.write_mask, bounds);
  if (state.uses_logic_op || !own.is_enabled || format.is_integer()) {
    bounds.write(source, own.write_mask);
    return true;
  }

  const auto limited = [&](Interval value) {
    return is_fixed_point(format) ? value.clamped(format.encoding == Encoding::Snorm ? -1 : 0, 1) : value;
  };
  Color constant, result, destination = bounds.read();
  for (u32 k = 0; k < 4; ++k) {
    source[k] = limited(source[k]);
    destination[k] = with_conversion_error(format, k, destination[k]);
    second_source[k] = limited(second_source[k]);
    constant[k] = limited(state.constants[k]);
  }
  for (u32 k = 0; k < 4; ++k) {
    const BlendEquation& equation = k < 3 ? own.color : own.alpha;
    const auto factor = [&](BlendFactor which) {
      return factor_of(which, k, source, second_source, destination, constant);
    };
    const Interval s = source[k] * factor(equation.source), d = destination[k] * factor(equation.destination);
    switch (equation.op) {
      case BlendOp::Add: result[k] = s + d; break;
      case BlendOp::Subtract: result[k] = s - d; break;
      case BlendOp::ReverseSubtract: result[k] = d - s; break;
      case BlendOp::Min: result[k] = lesser(source[k], destination[k]); break;
      case BlendOp::Max: result[k] = greater(source[k], destination[k]); break;
    }
    result[k] = result[k].widened(kRounding *
                                  (source[k].magnitude() + destination[k].magnitude() + s.magnitude() + d.magnitude()));
    if (result[k].is_wild()) return false;
  }
  bounds.write(result, own.write_mask);
  return true;
}

}  // namespace weft::graphics::oracle

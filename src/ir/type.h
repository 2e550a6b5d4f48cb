// The types of values. Integers have no sign: ops have.
#pragma once

#include <string_view>

#include "ir/id.h"

namespace weft::ir {

enum class Type : u8 {
  Void,
  Bool,
  I8,
  I16,
  I32,
  I64,
  F16,
  F32,
  F64,
  Ref,  ///< A typed path to memory, an image or a sampler.
};
inline constexpr u32 kTypeCount = 10;

constexpr bool is_int(Type type) { return type >= Type::I8 && type <= Type::I64; }
constexpr bool is_float(Type type) { return type >= Type::F16 && type <= Type::F64; }

inline constexpr u8 kBitWidths[kTypeCount] = {0, 1, 8, 16, 32, 64, 16, 32, 64, 0};
constexpr u32 bit_width(Type type) { return kBitWidths[static_cast<u32>(type)]; }

/// Bytes in memory, where a boolean takes a word.
constexpr u32 byte_size(Type type) { return type == Type::Bool ? 4 : bit_width(type) / 8; }

constexpr std::string_view name_of(Type type) {
  constexpr std::string_view kNames[kTypeCount] = {"void", "bool", "i8",  "i16", "i32",
                                                   "i64",  "f16",  "f32", "f64", "ref"};
  return kNames[static_cast<u32>(type)];
}

constexpr Type int_type(u32 bits) {
  return bits == 8 ? Type::I8 : bits == 16 ? Type::I16 : bits == 32 ? Type::I32 : Type::I64;
}
constexpr Type float_type(u32 bits) { return bits == 16 ? Type::F16 : bits == 32 ? Type::F32 : Type::F64; }

// A scalar's bits are held zero-extended in a u64; true is 1.
inline constexpr u64 kAllOnes[kTypeCount] = {0, 1, 0xff, 0xffff, 0xffffffff, ~u64{0}, 0xffff, 0xffffffff, ~u64{0}, 0};
constexpr u64 all_ones(Type type) { return kAllOnes[static_cast<u32>(type)]; }
constexpr u64 sign_bit(Type type) { return all_ones(type) ^ (all_ones(type) >> 1); }
constexpr i64 sign_extend(Type type, u64 bits) { return static_cast<i64>((bits ^ sign_bit(type)) - sign_bit(type)); }

/// Exact for every float type.
double float_value(Type type, u64 bits);
/// Rounds once, to nearest even.
u64 float_bits(Type type, double value);

}  // namespace weft::ir

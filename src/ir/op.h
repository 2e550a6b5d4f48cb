// The opcode table. Its rows are in ops/*.def:
//
//   OP(Enumerator, "name", "result:operands", immediate, properties, spread)
//
// A signature has one letter for each value. Lower-case class letters in one row all stand for one
// type, and upper-case ones for a second:
//
//   i I  an integer          b  bool        v  no value
//   f F  a float             w  i32         m  several results
//   n N  a number            q  i64         *  any further operands
//   l    an integer or bool  s  f32
//   a    any type            r  ref
#pragma once

#include <optional>
#include <string_view>

#include "ir/type.h"

namespace weft::ir {

enum class Op : u8 {
#define OP(enumerator, ...) enumerator,
#include "ir/ops/all.def"
#undef OP
};

enum Property : u16 {
  kPure = 1 << 0,         ///< Depends on its operands and immediate alone: may be moved, merged and speculated.
  kAlu = 1 << 1 | kPure,  ///< Arithmetic with no immediate: what rules rewrite.
  kExpanded = 1 << 2,     ///< Means what its expansion in builtins/ computes; evaluate() has no case for it.
  kCommutative = 1 << 3,  ///< In its first two operands.
  kAssociative = 1 << 4,
  kReads = 1 << 5,             ///< Reads memory or a local.
  kEffect = 1 << 6,            ///< Stays even when nothing uses it.
  kConvergent = 1 << 7,        ///< Depends on which invocations run it together.
  kConstruct = 1 << 8,         ///< Owns regions.
  kTerminator = 1 << 9,        ///< Ends a region.
  kUndefinedOnGpus = 1 << 10,  ///< For some operands SPIR-V leaves open the result that evaluate() fixes.
};

/// Which invocations are sure to get the same result.
enum class Spread : u8 {
  Operands,  ///< Those that have the same operands.
  Subgroup,  ///< The active ones of a subgroup.
  None,
};

/// What Inst::imm holds. The structures are in immediates.h.
enum class Imm : u8 {
  None,
  Bits,
  Number,
  Region,
  Target,
  Function,
  Variable,
  DataType,
  Spec,
  String,
  Step,
  Access,
  Atomic,
  Fence,
  Reduction,
  Image,
  Routine,
};

struct OpInfo {
  std::string_view name;
  std::string_view signature;
  Imm imm;
  u16 properties;
  Spread spread;

  constexpr char result() const { return signature[0]; }
  constexpr std::string_view operands() const { return signature.substr(2); }
};

inline constexpr OpInfo kOps[] = {
#define OP(enumerator, name, signature, imm, properties, spread) \
  {name, signature, Imm::imm, properties, Spread::spread},
#include "ir/ops/all.def"
#undef OP
};
inline constexpr u32 kOpCount = sizeof kOps / sizeof kOps[0];
static_assert(kOpCount <= 256);

constexpr const OpInfo& info(Op op) { return kOps[static_cast<u32>(op)]; }
constexpr std::string_view name_of(Op op) { return info(op).name; }
constexpr bool has(Op op, Property property) { return (info(op).properties & property) == property; }

std::optional<Op> find_op(std::string_view name);

/// Whether `type` can stand for a signature's letter.
bool fits(char letter, Type type);

}  // namespace weft::ir

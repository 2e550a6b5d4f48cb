// The registers and instructions of x86-64, as machine IR knows them. The rows are in instructions.def.
#pragma once

#include "codegen/machine.h"

namespace weft::x86 {

using codegen::Bank, codegen::Block, codegen::BlockId, codegen::Condition, codegen::Instr, codegen::MachineCode,
    codegen::Operand, codegen::Reg, codegen::opposite;

inline constexpr u32 kMostLanes = 16;

/// The general registers in x86's order, and then the vectors.
enum Register : codegen::Location { kRax, kRcx, kRdx, kRbx, kRsp, kRbp, kRsi, kRdi, kR8, kR9, kR10, kFirstVector = 16 };
/// System V's, but that the prologue moves the third out of rdx.
inline constexpr std::array<codegen::Location, 6> kParameters{kRdi, kRsi, kR10, kRcx, kR8, kR9};

/// The encoder keeps rax and rdx to itself, and with AVX-512 the mask register k1.
constexpr codegen::RegisterFile registers_with(u8 vectors, u32 vector_bytes) {
  return {.count = static_cast<u8>(kFirstVector + vectors),
          .first_vector = kFirstVector,
          .allocatable = ((u64{1} << (kFirstVector + vectors)) - 1) & ~u64{1U << kRax | 1U << kRdx | 1U << kRsp},
          .preserved = 1U << kRbx | 1U << kRbp | 0xf000,  // and r12 to r15
          .scratch = kRax,
          .parameters = kParameters,
          .vector_bytes = vector_bytes};
}

inline constexpr Condition kBelow = 2, kNotBelow = 3, kEqual = 4, kNotEqual = 5, kNotAbove = 6, kAbove = 7, kLess = 12,
                           kNotLess = 13, kNotGreater = 14, kGreater = 15;

/// vcmpps's quiet predicates.
enum FloatTest : u8 {
  kOrderedEqual = 0x00,
  kUnordered = 0x03,
  kUnorderedUnequal = 0x04,
  kOrdered = 0x07,
  kUnorderedEqual = 0x08,
  kOrderedUnequal = 0x0c,
  kOrderedLess = 0x11,
  kUnorderedNotLess = 0x15,
  kUnorderedLess = 0x19,
  kOrderedNotLess = 0x1d,
};

enum class Mnemonic : codegen::Opcode {
#define X86(mnemonic, ...) mnemonic,
#include "targets/x86/instructions.def"
#undef X86
};
static_assert(static_cast<codegen::Opcode>(Mnemonic::move) == codegen::kMove);

// clang-format off
enum class Form : u8 {
  YYy, YYyi, YYyY, YYi, YYm, Yy, Yyi, Yx, Yh, HY, HYi, XY, XXmi, GY, Gg,
  Fma, Ternary, Test, Logic, Round, Insert, Extract, ToGpr, FromGpr, Lane, VectorLoad, VectorStore, MaskStore, Gather, LaneLoop,
  Load, Store, Atomic, Immediate, Data, Binary, Shift, Extend, Divide, Compare, Set, Select, Call, Prefetch, Move,
};
// clang-format on

inline constexpr Form kForms[] = {
#define X86(mnemonic, form, ...) Form::form,
#include "targets/x86/instructions.def"
#undef X86
};

constexpr Mnemonic mnemonic_of(const Instr& instr) { return static_cast<Mnemonic>(instr.opcode); }
constexpr Form form_of(const Instr& instr) { return kForms[instr.opcode]; }

extern const codegen::Architecture kAvx2, kAvx512;

inline bool is_avx512(const MachineCode& code) { return code.registers().vector_bytes == 64; }

}  // namespace weft::x86

// The registers and instructions of AArch64, as machine IR knows them. The rows are in instructions.def.
#pragma once

#include "codegen/machine.h"

namespace weft::aarch64 {

using codegen::Bank, codegen::Block, codegen::BlockId, codegen::Condition, codegen::Instr, codegen::MachineCode,
    codegen::Operand, codegen::Reg, codegen::opposite;

inline constexpr u32 kLanes = 4;
inline constexpr u32 kVectorBytes = 16;

/// As an instruction names it. Only its low five bits are encoded.
using Register = u8;
inline constexpr Register kScratch = 16, kAddressScratch = 17, kFramePointer = 29, kLinkRegister = 30,
                          kStackPointer = 31;
inline constexpr Register kV0 = 32, kVectorScratch = kV0 + 31, kZeroRegister = 64 + 31;
constexpr bool is_vector(Register name) { return name >= kV0 && name <= kVectorScratch; }

/// The allocator takes low locations first, so the vectors start at v16 and end with v8 to v15, which cost a save.
/// A list of registers wraps round in the same way.
constexpr Register register_at(codegen::Location location) { return location < kV0 ? location : location ^ 16; }

inline constexpr std::array<codegen::Location, 6> kParameters{0, 1, 2, 3, 4, 5};
inline constexpr codegen::RegisterSet kPreserved = codegen::run_of(19, 10);
inline constexpr codegen::RegisterFile kRegisters{
    .count = 64,
    .first_vector = kV0,
    .allocatable = codegen::run_of(0, 16) | kPreserved |  // x18 is the platform's
                   (codegen::run_of(kV0, 32) & ~codegen::set_of(register_at(kVectorScratch))),
    .preserved = kPreserved,  // and the low halves of v8 to v15, which only the prologue cares about
    .scratch = kScratch,
    .parameters = kParameters,
    .vector_bytes = kVectorBytes};
inline constexpr u32 kVectorRegisters = 31;

inline constexpr Condition kEqual = 0, kNotEqual = 1, kLower = 3, kHigher = 8, kLess = 11, kGreater = 12;

enum class Mnemonic : codegen::Opcode {
#define A64(mnemonic, ...) mnemonic,
#include "targets/aarch64/instructions.def"
#undef A64
};
static_assert(static_cast<codegen::Opcode>(Mnemonic::move) == codegen::kMove);

enum class Form : u8 {
  Plain,    ///< The result is D, and the sources are N, M and A.
  InPlace,  ///< The first source is D too, and the others are N and M.
  Blend,    ///< In place of any of its sources.
  AnyLane,  ///< Reads its first source from memory.
  Run2,     ///< D starts a list of so many registers.
  Run3,
  Run4,
  Own,  ///< expand.cpp has a case for it.
};

inline constexpr Form kForms[] = {
#define A64(mnemonic, form, ...) Form::form,
#include "targets/aarch64/instructions.def"
#undef A64
};

constexpr Mnemonic mnemonic_of(const Instr& instr) { return static_cast<Mnemonic>(instr.opcode); }
constexpr Form form_of(const Instr& instr) { return kForms[instr.opcode]; }

extern const codegen::Architecture kArchitecture;

}  // namespace weft::aarch64

// Machine code in SSA form, before and after register allocation.
//
// Blocks are in the order of the structured source, so a loop and each arm of a branch is a run of blocks.
// Only jumps merge, and they pass arguments; a branch's targets have no other way in.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "ir/id.h"

namespace weft::x86 {

inline constexpr u32 kLanes = 8;
inline constexpr u32 kVectorBytes = 32;

enum class Mnemonic : u8 {
#define X86(mnemonic, ...) mnemonic,
#include "x86/instructions.def"
#undef X86
};

// clang-format off
enum class Form : u8 {
  YYy, YYyi, YYyY, YYxi, YYi, YYm, Yy, Yyi, Yx, XY, XYi, XXmi, GY, Gg,
  Fma, ToGpr, FromGpr, Lane, VectorLoad, VectorStore, MaskStore, Gather, LaneLoop,
  Load, Store, Atomic, Immediate, Data, Binary, Shift, Extend, Divide, Compare, Set, Select, Move,
};
// clang-format on

enum Trait : u8 {
  kCommutes = 1 << 0,
  kWrites = 1 << 1,
  kSetsFlags = 1 << 2,
  kKeepsSources = 1 << 3,  ///< Needs a temporary, and neither that nor its result may take a source's register.
};

struct MnemonicInfo {
  std::string_view name;
  Form form;
  u8 traits;
};
inline constexpr MnemonicInfo kMnemonics[] = {
#define X86(mnemonic, form, traits) {#mnemonic, Form::form, traits},
#include "x86/instructions.def"
#undef X86
};
constexpr const MnemonicInfo& info(Mnemonic mnemonic) { return kMnemonics[static_cast<u32>(mnemonic)]; }
constexpr bool has(Mnemonic mnemonic, Trait trait) { return (info(mnemonic).traits & trait) != 0; }

/// A bit for each source that may be in memory, one at a time.
constexpr u32 sources_allowed_in_memory(Form form) {
  switch (form) {
    case Form::Yy:
    case Form::Yyi:
    case Form::Yx:
    case Form::Gg:
    case Form::Extend: return 0b001;
    case Form::YYy:
    case Form::YYyi:
    case Form::YYyY:
    case Form::YYxi:
    case Form::Divide: return 0b010;
    case Form::Binary:
    case Form::Compare:
    case Form::Select: return 0b011;
    case Form::Fma: return 0b111;
    default: return 0;
  }
}
constexpr u32 sources_needed_in_memory(Form form) {
  return form == Form::Lane ? 0b001 : form == Form::LaneLoop ? 0b010 : 0;
}

/// x86's condition codes. Flipping bit 0 gives the opposite.
enum class Condition : u8 {
  Below = 2,
  NotBelow,
  Equal,
  NotEqual,
  Less = 12,
  NotLess,
  NotGreater,
  Greater,
  NotAbove = 6,
  Above
};
constexpr Condition opposite(Condition condition) { return static_cast<Condition>(static_cast<u8>(condition) ^ 1); }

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

enum class Bank : u8 { Gpr, Vector };

/// Registers 0 to 15 are the general ones, in x86's order, and 16 to 31 the vectors.
using Place = u8;
inline constexpr Place kRax = 0, kFirstVector = 16, kRegisterCount = 32;
inline constexpr Place kHome = 32;  ///< A value's stack slot or, for a constant, its entry in the pool.
inline constexpr Place kNowhere = 33;
/// rdi, rsi, r10, rcx, r8, r9: the prologue moves the third argument out of rdx.
inline constexpr std::array<Place, 6> kArgumentPlaces{7, 6, 10, 1, 8, 9};
constexpr u32 allocatable(Bank bank) { return bank == Bank::Vector ? 0xffff0000 : 0xffea; }

using Reg = Id<struct RegTag>;  ///< A virtual register.
using BlockId = Id<struct BlockTag>;
using VectorBits = std::array<u32, kLanes>;

struct Operand {
  Reg reg;
  Place place = kNowhere;

  Operand() = default;
  Operand(Reg name, Place where = kNowhere) : reg(name), place(where) {}
  explicit operator bool() const { return static_cast<bool>(reg); }
};

struct Instr {
  static constexpr u32 kSources = 3, kBase = 3, kIndex = 4;

  Mnemonic mnemonic{};
  u8 bytes = 4;
  Condition condition{};
  i8 memory_source = -1;   ///< The source that the address stands in for.
  bool is_pinned = false;  ///< A coherent access, which keeps its place among the others.
  i32 displacement = 0;
  i64 imm = 0;
  Operand result;
  Operand temporary;
  std::array<Operand, 5> uses;  ///< The sources, then the address's base and index.

  Form form() const { return info(mnemonic).form; }
};

struct Block {
  enum class End : u8 { Jump, Branch, Return };

  std::vector<Operand> params;
  std::vector<Instr> instrs;
  End end = End::Return;
  Condition condition{};  ///< Under which a branch goes to the next block.
  BlockId target;         ///< Of a jump, or a branch's second arm.
  std::vector<Reg> args;  ///< Of a jump. One that is missing may be anything.
  BlockId arms_end;       ///< Of a branch: the first block after its second arm.
  BlockId taken;          ///< Of a branch, once the blocks are laid out: where its first arm starts.
  BlockId loop_end;       ///< Of a loop's header: the first block after the loop.
  bool is_cold = false;
  bool leaves_loop = false;
};

struct RegInfo {
  Bank bank = Bank::Gpr;
  bool is_constant = false;
  i32 home = -1;  ///< The offset of its slot, or its index in the pool.
};

struct MachineCode {
  Table<BlockId, Block> blocks;
  Table<Reg, RegInfo> regs;
  std::vector<VectorBits> pool;
  u32 frame_bytes = 0;
};

/// The first bytes of the frame are the encoder's, for a vector that it assembles or a register that it borrows.
inline constexpr u32 kEncoderFrameBytes = kVectorBytes;

}  // namespace weft::x86

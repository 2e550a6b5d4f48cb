// Machine IR: instructions of some CPU in SSA form with block parameters, before and after register allocation.
//
// Blocks are in the order of the structured source, so a loop and each arm of a branch is a run of blocks.
// Only jumps merge, and they pass arguments; a branch's targets have no other way in, so no edge is critical.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "base/id.h"

namespace weft::codegen {

// What a target tells the passes here about itself.

enum class Bank : u8 { General, Vector };
inline constexpr std::array kBanks{Bank::General, Bank::Vector};

/// A register's number, or one of the two values below.
using Location = u8;
inline constexpr Location kMaxRegisters = 64;
inline constexpr Location kInMemory = kMaxRegisters;  ///< In its spill slot or, for a constant, in the pool.
inline constexpr Location kNowhere = kInMemory + 1;

using RegisterSet = u64;
/// Empty for a location that is not a register.
constexpr RegisterSet set_of(Location location) { return location < kMaxRegisters ? RegisterSet{1} << location : 0; }
constexpr RegisterSet run_of(Location first, u32 count) { return ((RegisterSet{1} << count) - 1) << first; }

struct RegisterFile {
  Location count;
  Location first_vector;  ///< The general registers come first.
  RegisterSet allocatable;
  RegisterSet preserved;                 ///< Callee-saved.
  Location scratch;                      ///< A general register that any instruction but a move may overwrite.
  std::span<const Location> parameters;  ///< Where the function's own arrive.
  u32 vector_bytes;

  constexpr RegisterSet of(Bank bank) const {
    const RegisterSet general = set_of(first_vector) - 1;
    return bank == Bank::General ? general : ~general;
  }
  constexpr RegisterSet allocatable_in(Bank bank) const { return allocatable & of(bank); }
  constexpr u32 bytes_of(Bank bank) const { return bank == Bank::Vector ? vector_bytes : 8; }
};

/// An index into Architecture::opcodes.
using Opcode = u8;
inline constexpr Opcode kMove = 0;  ///< Between any two locations of a bank. It leaves the flags alone.

enum Trait : u8 {
  kCommutes = 1 << 0,        ///< In its first two sources.
  kHasEffect = 1 << 1,       ///< Stays when nothing uses it, and no load moves past it.
  kSetsFlags = 1 << 2,       ///< For the instruction, or branch, that comes next.
  kEarlyClobber = 1 << 3,    ///< Neither its result nor its temporary may take the register of an untied operand.
  kClobbersAsCall = 1 << 4,  ///< Overwrites every register that is not preserved.
  kTakesPart = 1 << 5,       ///< Does nothing: its result is register `imm` of the run that its source starts.
};

/// The masks have a bit for each source.
struct OpcodeInfo {
  std::string_view name;
  u8 traits = 0;
  u8 may_be_in_memory = 0;  ///< One at a time.
  u8 must_be_in_memory = 0;
  u8 tied = 0;  ///< It works in place, and needs a copy first unless its result takes the register of one of these.
  /// Its temporary, or else its result, starts a run of so many consecutive registers. The instructions that take a
  /// result's parts must come next, and take the first part last.
  u8 run = 1;
  u8 latency = 0;  ///< In cycles, or 0 if scheduling must leave it in its place.

  constexpr bool has(Trait trait) const { return (traits & trait) != 0; }
};

struct Architecture {
  RegisterFile registers;
  std::span<const OpcodeInfo> opcodes;
};

/// The target's own code for a test of the flags. On x86 and AArch64 alike, flipping bit 0 gives the opposite.
using Condition = u8;
constexpr Condition opposite(Condition condition) { return condition ^ 1; }

// The code.

using Reg = Id<struct RegTag>;  ///< A virtual register.
using BlockId = Id<struct BlockTag>;
inline constexpr BlockId kEntryBlock{0};
constexpr BlockId after(BlockId block) { return BlockId(block.index + 1); }

struct Operand {
  Reg reg;
  Location location = kNowhere;

  Operand() = default;
  Operand(Reg name, Location where = kNowhere) : reg(name), location(where) {}
  explicit operator bool() const { return static_cast<bool>(reg); }
  bool is_in_memory() const { return location == kInMemory; }
};

struct Instr {
  static constexpr u32 kSources = 3;

  Opcode opcode = kMove;
  u8 bytes = 4;
  Condition condition = 0;
  i8 memory_source = -1;   ///< The source that the address stands in for.
  bool is_pinned = false;  ///< A coherent access, which keeps its place among the others.
  i32 displacement = 0;
  i64 imm = 0;
  Operand result;
  Operand temporary;
  std::array<Operand, kSources + 2> uses;  ///< The sources, then the address's base and index.

  std::span<const Operand> sources() const { return std::span(uses).first(kSources); }
  /// An address with no base is in the call block.
  Operand& base() { return uses[kSources]; }
  Operand& index() { return uses[kSources + 1]; }
  const Operand& base() const { return uses[kSources]; }
  const Operand& index() const { return uses[kSources + 1]; }
};

struct Block {
  enum class End : u8 { Jump, Branch, Return };

  std::vector<Operand> params;
  std::vector<Instr> instrs;
  End end = End::Return;
  Condition condition = 0;  ///< Under which a branch goes to its first arm, which is the next block.
  BlockId target;           ///< Of a jump, or a branch's second arm.
  std::vector<Reg> args;    ///< Of a jump. One that is missing may be anything.
  BlockId arms_end;         ///< Of a branch: the first block after its second arm.
  BlockId loop_end;         ///< Of a loop's header: the first block after the loop.
  bool is_cold = false;
  bool leaves_loop = false;

  // Once the blocks are laid out:
  BlockId taken;             ///< Where a branch's first arm starts.
  bool starts_trip = false;  ///< A hot loop's back edges lead here, so it is worth aligning.
};

struct RegInfo {
  Bank bank = Bank::General;
  bool is_constant = false;
  i32 slot = -1;  ///< In bytes, from the start of the frame or, for a constant, of the pool.
};

/// From the stack pointer upwards:
///
///   | encoder's scratch | call block | vector spill slots | general spill slots |
///   0                   call_block   spill_slots                                bytes
struct Frame {
  u32 call_block = 0;
  u32 spill_slots = 0;
  u32 bytes = 0;
};

struct MachineCode {
  const Architecture* architecture = nullptr;
  Table<BlockId, Block> blocks;
  Table<Reg, RegInfo> regs;
  std::vector<u32> pool;  ///< The constant vectors.
  Frame frame;

  const RegisterFile& registers() const { return architecture->registers; }
  const OpcodeInfo& info(const Instr& instr) const { return architecture->opcodes[instr.opcode]; }
  /// The sources of `instr` of which one may be left in memory.
  u32 foldable_sources(const Instr& instr) const { return instr.memory_source < 0 ? info(instr).may_be_in_memory : 0; }
  std::span<const u32> constant(Reg reg) const {
    return std::span(pool).subspan(regs[reg].slot / sizeof(u32), registers().vector_bytes / sizeof(u32));
  }
};

}  // namespace weft::codegen

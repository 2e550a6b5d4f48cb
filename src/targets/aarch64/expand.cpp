// Turns allocated machine IR into real instructions: adds the prologue and the branches, chooses addressing modes, and
// spells out what takes several. It keeps x16, x17 and v31 to itself. Nothing that a move becomes touches the flags
// or x16.
#include "targets/aarch64/expand.h"

#include <algorithm>
#include <cstddef>
#include <cstdlib>

#include "base/fail.h"
#include "codegen/arena.h"
#include "codegen/passes.h"
#include "ir/routine.h"

namespace weft::aarch64 {
namespace {

constexpr i64 kReach = 1 << 20;  // of a conditional branch, `adr` and a load from the pool
constexpr u32 kSmallestPage = 4096;

constexpr u32 round_up(size_t value, u32 unit) { return static_cast<u32>((value + unit - 1) / unit * unit); }

class Expander {
  using M = Mnemonic;
  enum class Direction : bool { Load, Store };
  struct Place {
    Register base;
    i64 offset = 0;
    std::optional<Register> index;
  };

 public:
  /// With `is_far`, a conditional branch to a block only skips an unconditional one.
  Expander(const MachineCode& code, size_t data_bytes, bool is_far) : code_(code), is_far_(is_far) {
    program_.pool = round_up(data_bytes, kVectorBytes);
    program_.entry = round_up(program_.pool + code.pool.size() * sizeof(u32), codegen::kCodeAlignment);
    program_.starts = Table<BlockId, u32>(code.blocks.size());
  }

  Program run(std::span<const BlockId> order) {
    find_needs(order);
    prologue();
    for (size_t i = 0; i < order.size(); ++i) expand_block(order[i], i + 1 < order.size() ? order[i + 1] : BlockId());
    for (u32 i = 0; i < here(); ++i)
      if (out_[i].block) out_[i].imm = 4 * (i64{program_.starts[out_[i].block]} - i);
    return std::move(program_);
  }

 private:
  u32 here() const { return static_cast<u32>(out_.size()); }
  void emit(const Instruction& instruction) { out_.push_back(instruction); }
  /// Makes the branch at `from` lead to the next instruction.
  void land(u32 from) { out_[from].imm = 4 * i64{(last_target_ = here()) - from}; }

  // The frame.

  void find_needs(std::span<const BlockId> order) {
    codegen::RegisterSet written = 0;
    size_t count = 0;
    for (const BlockId id : order) {
      count += code_.blocks[id].instrs.size() + 2;
      for (const Instr& instr : code_.blocks[id].instrs) {
        const Operand& first = instr.result ? instr.result : instr.temporary;
        if (first && !first.is_in_memory()) written |= codegen::run_of(first.location, code_.info(instr).run);
        has_call_ |= mnemonic_of(instr) == M::call;
      }
    }
    out_.reserve(count + count / 4);
    if (code_.frame.bytes > code_.frame.call_block) frame_bytes_ = round_up(code_.frame.bytes, kVectorBytes);
    const auto save_pairs = [&](Register first, Register end) {
      for (Register name = first; name < end; name += 2)
        if ((written & codegen::run_of(register_at(name), 2)) != 0) saved_.push_back(name);
    };
    save_pairs(19, kFramePointer);
    save_pairs(kV0 + 8, kV0 + 16);
  }

  void prologue() {
    if (has_call_) {
      emit({.mnemonic = M::push_x, .d = kFramePointer, .a = kLinkRegister});
      emit({M::add_imm, kFramePointer, kStackPointer});
    }
    for (const Register name : saved_)
      emit({.mnemonic = is_vector(name) ? M::push_d : M::push_x, .d = name, .a = static_cast<Register>(name + 1)});
    // A large frame is touched page by page, so that it cannot step over the stack's guard.
    u32 left = frame_bytes_;
    for (; left > kSmallestPage; left -= kSmallestPage) {
      add_constant(kStackPointer, kStackPointer, -i64{kSmallestPage});
      emit({M::str, kZeroRegister, kStackPointer});
    }
    add_constant(kStackPointer, kStackPointer, -i64{left});
  }

  void epilogue() {
    add_constant(kStackPointer, kStackPointer, frame_bytes_);
    for (size_t i = saved_.size(); i-- > 0;) {
      const Register name = saved_[i];
      emit({.mnemonic = is_vector(name) ? M::pop_d : M::pop_x, .d = name, .a = static_cast<Register>(name + 1)});
    }
    if (has_call_) emit({.mnemonic = M::pop_x, .d = kFramePointer, .a = kLinkRegister});
    emit({M::ret});
  }

  // Blocks.

  void expand_block(BlockId id, BlockId next) {
    const Block& block = code_.blocks[id];
    last_target_ = program_.starts[id] = here();
    for (const Instr& instr : block.instrs) expand_instruction(instr);
    if (block.end == Block::End::Return) return epilogue();
    for (const auto& [target, condition] : jumps_of(block, id, next)) {
      if (!target) continue;
      if (condition && !is_far_) {
        branch_if(*condition).block = target;
        continue;
      }
      if (condition) branch_if(opposite(*condition)).imm = 8;
      emit({.mnemonic = M::b, .block = target});
    }
  }

  // A comparison with zero becomes part of its branch.
  Instruction& branch_if(Condition condition) {
    Instruction& last = out_.back();
    if (last.mnemonic == M::cmp_imm && last.imm == 0 && (condition == kEqual || condition == kNotEqual))
      return last = {.mnemonic = condition == kEqual ? M::cbz : M::cbnz, .d = last.n, .bytes = last.bytes};
    emit({.mnemonic = M::b_if, .condition = condition});
    return out_.back();
  }

  // Instructions.

  static Register r(const Operand& operand) { return operand ? register_at(operand.location) : kZeroRegister; }
  Place place_of(const Instr& instr) const {
    if (!instr.base()) return {kStackPointer, code_.frame.call_block + instr.displacement};
    return {r(instr.base()), instr.displacement, instr.index() ? std::optional(r(instr.index())) : std::nullopt};
  }

  void expand_instruction(const Instr& instr) {
    const M mnemonic = mnemonic_of(instr);
    const Register d = r(instr.result), first = r(instr.uses[0]), second = r(instr.uses[1]), third = r(instr.uses[2]);
    switch (form_of(instr)) {
      case Form::Plain: return emit({mnemonic, d, first, second, third, instr.bytes, instr.condition, 0, instr.imm});
      case Form::InPlace:
        copy(d, instr.uses[0]);
        return emit({.mnemonic = mnemonic, .d = d, .n = second, .m = third, .bytes = instr.bytes, .imm = instr.imm});
      case Form::Blend:
        if (d == second) return emit({M::bif, d, third, first});
        if (d == third) return emit({M::bit, d, second, first});
        copy(d, instr.uses[0]);
        return emit({M::bsl, d, second, third});
      case Form::AnyLane: return emit({M::ldr_word, d, address_of(instr.uses[0]), second});
      case Form::Run2:
      case Form::Run3:
      case Form::Run4: return records(instr);
      case Form::Own: break;
    }
    switch (mnemonic) {
      case M::move: return move(instr);
      case M::constant: return load_constant(d, instr.imm, instr.bytes);
      case M::data: return point_at(d, 0, {});
      case M::field: return;
      case M::load: return access(Direction::Load, d, place_of(instr), instr.bytes);
      case M::store: return access(Direction::Store, first, place_of(instr), instr.bytes);
      case M::store_lane: return store_lane(first, instr.imm, place_of(instr), instr.bytes);
      case M::gather:
      case M::scatter: return masked_access(instr);
      case M::call:
        access(Direction::Load, kScratch, {first, offsetof(abi::Routine, code)}, 8);
        add_constant(0, kStackPointer, code_.frame.call_block);
        return emit({.mnemonic = M::blr, .n = kScratch});
      case M::stlr: return emit({.mnemonic = mnemonic, .d = second, .n = first, .bytes = instr.bytes});
      case M::cas:
        copy(d, instr.uses[2]);
        return emit(
            {.mnemonic = instr.imm != 0 ? M::casal : M::cas, .d = second, .n = first, .m = d, .bytes = instr.bytes});
      case M::add_loop:
      case M::swp_loop:
      case M::cas_loop: return exclusive_loop(instr);
      default: fail_internal("AArch64's `{}` has no expansion", code_.info(instr).name);
    }
  }

  // Moves and constants.

  void move(const Instr& instr) {
    const Operand& from = instr.uses[0];
    if (!instr.result.is_in_memory()) return copy(r(instr.result), from);
    const Register via = from.is_in_memory() ? kVectorScratch : r(from);
    copy(via, from);
    access(Direction::Store, via, {kStackPointer, code_.regs[instr.result.reg].slot}, instr.bytes);
  }

  void copy(Register to, const Operand& from) {
    const codegen::RegInfo& reg = code_.regs[from.reg];
    if (from.is_in_memory() && reg.is_constant) return load_vector_constant(to, from.reg);
    if (from.is_in_memory())
      return access(Direction::Load, to, {kStackPointer, reg.slot}, kRegisters.bytes_of(reg.bank));
    if (to != r(from)) emit({is_vector(to) ? M::vmov : M::mov, to, r(from), r(from)});
  }

  void load_vector_constant(Register to, Reg constant) {
    const std::span<const u32> lanes = code_.constant(constant);
    if (std::ranges::count(lanes, lanes[0]) == kLanes) {
      if (is_shifted_byte(lanes[0])) return emit({.mnemonic = M::movi, .d = to, .imm = lanes[0]});
      if (is_shifted_byte(~lanes[0])) return emit({.mnemonic = M::mvni, .d = to, .imm = ~lanes[0]});
    }
    const u32 offset = program_.pool + code_.regs[constant].slot;
    if (distance_to(offset) >= -kReach)
      return emit({.mnemonic = M::ldr_pool, .d = to, .imm = distance_to(offset), .constant = constant});
    point_at(kAddressScratch, offset, constant);
    emit({.mnemonic = M::ldr, .d = to, .n = kAddressScratch, .bytes = kVectorBytes});
  }

  // From the next instruction back to a byte of the data or the pool.
  i64 distance_to(u32 offset) const { return i64{offset} - program_.entry - 4 * i64{here()}; }

  void point_at(Register to, u32 offset, Reg constant) {
    const i64 distance = distance_to(offset);
    if (distance >= -kReach) return emit({.mnemonic = M::adr, .d = to, .imm = distance, .constant = constant});
    emit({M::adr, to});
    for (i64 left = distance; left != 0;) {
      const i64 step = std::max<i64>(left, -0xffffff);
      add_constant(to, to, step);
      left -= step;
    }
  }

  Register address_of(const Operand& in_memory) {
    const codegen::RegInfo& reg = code_.regs[in_memory.reg];
    if (!reg.is_constant) return pointer_to({kStackPointer, reg.slot});
    point_at(kAddressScratch, program_.pool + reg.slot, in_memory.reg);
    return kAddressScratch;
  }

  // One instruction where that can be, and otherwise one for each halfword that is not zero.
  void load_constant(Register to, u64 value, u8 bytes) {
    const u64 all = bytes == 8 ? ~u64{0} : ~u32{0};
    const auto set = [&](M mnemonic, u64 bits) {
      emit({.mnemonic = mnemonic, .d = to, .n = kZeroRegister, .bytes = bytes, .imm = static_cast<i64>(bits)});
    };
    value &= all;
    if (is_shifted_halfword(value)) return set(M::movz, value);
    if (is_shifted_halfword(value ^ all)) return set(M::movn, value ^ all);
    if (logical_immediate(value, bytes)) return set(M::orr_imm, value);
    M mnemonic = M::movz;
    for (u64 halfword = 0xffff; halfword != 0; halfword <<= 16)
      if ((value & halfword) != 0) set(std::exchange(mnemonic, M::movk), value & halfword);
  }

  void add_constant(Register to, Register from, i64 value) {
    const i64 magnitude = std::abs(value);
    if (magnitude >> 24 != 0) {
      assert(from != to && from != kStackPointer);
      load_constant(to, value, 8);
      return emit({M::add, to, from, to});
    }
    for (const i64 part : {magnitude & 0xfff000, magnitude & 0xfff})
      if (part != 0)
        emit({.mnemonic = value < 0 ? M::sub_imm : M::add_imm, .d = to, .n = std::exchange(from, to), .imm = part});
    if (from != to) emit({M::add_imm, to, from});
  }

  // Memory.

  Register pointer_to(const Place& place) {
    Register pointer = place.base;
    if (place.offset != 0) add_constant(pointer = kAddressScratch, place.base, place.offset);
    if (place.index) emit({M::add, kAddressScratch, std::exchange(pointer, kAddressScratch), *place.index});
    return pointer;
  }

  void access(Direction direction, Register value, Place place, u8 bytes) {
    const bool is_load = direction == Direction::Load;
    Instruction access{.mnemonic = is_load ? M::ldr : M::str, .d = value, .bytes = bytes};
    const i64 offset = place.offset;
    if (place.index) {
      access.mnemonic = is_load ? M::ldr_index : M::str_index;
      access.m = *place.index;
    } else if (offset >= 0 && offset % bytes == 0 && offset / bytes < 0x1000) {
      access.imm = offset;
    } else if (offset >= -256 && offset < 256) {
      access.mnemonic = is_load ? M::ldur : M::stur;
      access.imm = offset;
    } else if (offset > 0 && offset % bytes == 0) {
      access.imm = offset & 0xfff;
    }
    access.n = pointer_to({place.base, offset - access.imm});
    if (!pair_with_last(access)) emit(access);
  }

  // Two vectors that lie side by side take one instruction.
  bool pair_with_last(const Instruction& access) {
    if (here() == last_target_ || access.bytes != kVectorBytes) return false;
    const bool is_load = access.mnemonic == M::ldr;
    Instruction& last = out_.back();
    const bool is_neighbour = (is_load || access.mnemonic == M::str) && last.mnemonic == access.mnemonic &&
                              last.bytes == access.bytes && last.n == access.n &&
                              std::abs(last.imm - access.imm) == kVectorBytes;
    if (!is_neighbour || std::min(last.imm, access.imm) >= kPairReach || (is_load && last.d == access.d)) return false;
    last.mnemonic = is_load ? M::ldp : M::stp;
    last.a = access.d;
    if (access.imm < last.imm) std::swap(last.d, last.a);
    last.imm = std::min(last.imm, access.imm);
    return true;
  }

  void store_lane(Register vector, i64 lane, const Place& place, u8 bytes) {
    if (lane == 0) return access(Direction::Store, vector, place, bytes);
    emit({.mnemonic = M::st1, .d = vector, .n = pointer_to(place), .bytes = bytes, .imm = lane});
  }

  void masked_access(const Instr& instr) {
    const bool is_load = mnemonic_of(instr) == M::gather;
    const Register vector = r(is_load ? instr.result : instr.uses[2]);
    if (is_load) emit({M::movi, vector});
    for (u32 lane = 0; lane < kLanes; ++lane) {
      const u32 skip = here();
      emit({.mnemonic = M::tbz, .d = r(instr.uses[0]), .bit = static_cast<u8>(16 * lane)});
      Place place = place_of(instr);
      place.offset += lane * instr.imm;
      if (instr.uses[1])
        emit({.mnemonic = M::smov, .d = place.index.emplace(kScratch), .n = r(instr.uses[1]), .bytes = 4, .imm = lane});
      const u32 element = 4 * lane / instr.bytes;
      if (!is_load) {
        store_lane(vector, element, place, instr.bytes);
      } else if (lane == 0) {
        access(Direction::Load, vector, place, instr.bytes);
      } else {
        emit({.mnemonic = M::ld1, .d = vector, .n = pointer_to(place), .bytes = instr.bytes, .imm = element});
      }
      land(skip);
    }
  }

  void records(const Instr& instr) {
    const Operand& first = instr.result ? instr.result : instr.temporary;
    for (u32 i = 0; instr.temporary && i < code_.info(instr).run; ++i)
      copy(register_at(first.location + i), i < Instr::kSources ? instr.uses[i] : instr.index());
    emit({mnemonic_of(instr), r(first), pointer_to({r(instr.base()), instr.displacement})});
  }

  // Load-exclusive and store-exclusive, until no other core has come between them.
  void exclusive_loop(const Instr& instr) {
    const Register old = r(instr.result), pointer = r(instr.uses[0]);
    const u8 bytes = instr.bytes;
    const bool is_ordered = instr.imm != 0;
    const u32 start = here();
    Register stored = r(instr.uses[1]);
    emit({.mnemonic = is_ordered ? M::ldaxr : M::ldxr, .d = old, .n = pointer, .bytes = bytes});
    if (mnemonic_of(instr) == M::add_loop)
      emit({.mnemonic = M::add,
            .d = kAddressScratch,
            .n = old,
            .m = std::exchange(stored, kAddressScratch),
            .bytes = bytes});
    if (mnemonic_of(instr) == M::cas_loop) {
      emit({.mnemonic = M::cmp, .n = old, .m = r(instr.uses[2]), .bytes = bytes});
      emit({.mnemonic = M::b_if, .condition = kNotEqual, .imm = 12});
    }
    emit({.mnemonic = is_ordered ? M::stlxr : M::stxr, .d = stored, .n = pointer, .m = kScratch, .bytes = bytes});
    emit({.mnemonic = M::cbnz, .d = kScratch, .bytes = 4, .imm = 4 * (i64{start} - here())});
  }

  const MachineCode& code_;
  const bool is_far_;
  Program program_;
  std::vector<Instruction>& out_ = program_.instructions;
  u32 last_target_ = 0;          // the last instruction that a branch may lead to
  std::vector<Register> saved_;  // the first of each pair
  u32 frame_bytes_ = 0;
  bool has_call_ = false;
};

}  // namespace

Program expand(const MachineCode& code, std::span<const BlockId> order, size_t data_bytes) {
  Program program = Expander(code, data_bytes, false).run(order);
  return 4 * program.instructions.size() < kReach ? std::move(program) : Expander(code, data_bytes, true).run(order);
}

}  // namespace weft::aarch64

// Turns allocated instructions into bytes. Each form copes with any overlap of its result and its sources.
#pragma once

#define XBYAK_NO_OP_NAMES
#include <xbyak/xbyak.h>

#include <optional>

#include "targets/x86/instructions.h"
#include "targets/x86/x86.h"

namespace weft::x86 {

namespace xb = Xbyak;

class Encoder : xb::CodeGenerator {
 public:
  Encoder(const MachineCode& code, targets::Caller caller, u8* buffer, size_t size)
      : CodeGenerator(size, buffer),
        code_(code),
        caller_(caller),
        vector_bytes_(code.registers().vector_bytes),
        has_evex_(is_avx512(code)),
        offsets_(code.blocks.size(), kUnplaced) {}

  /// Returns where the code starts and ends.
  std::pair<u32, u32> run(std::span<const BlockId> order, std::span<const u8> constant_data);

 private:
  static constexpr size_t kUnplaced = ~size_t{0};

  void pad_to(size_t alignment) { nop(-getSize() % alignment); }
  u32 frame_top() const { return (code_.frame.bytes + vector_bytes_ - 1) / vector_bytes_ * vector_bytes_; }

  // Operands of the current instruction.
  const Operand& source(u32 i) const { return at_->uses[i]; }
  xb::Ymm vector(int number) const { return has_evex_ ? xb::Zmm(number) : xb::Ymm(number); }
  xb::Ymm y(const Operand& operand) const { return vector(operand.location - kFirstVector); }
  xb::Xmm h(const Operand& operand) const { return has_evex_ ? xb::Ymm(operand.location - kFirstVector) : x(operand); }
  /// The low `bytes` of it.
  xb::Xmm piece(const Operand& operand) const {
    return at_->bytes == vector_bytes_ ? y(operand) : at_->bytes == 32 ? h(operand) : x(operand);
  }
  static xb::Xmm x(const Operand& operand) { return xb::Xmm(operand.location - kFirstVector); }
  static xb::Reg64 q(const Operand& operand) { return xb::Reg64(operand.location); }
  xb::Reg32e r(codegen::Location location) const { return xb::Reg32e(location, at_->bytes == 8 ? 64 : 32); }
  xb::Reg32e r(const Operand& operand) const { return r(operand.location); }
  bool is_in_memory(u32 i) const { return at_->memory_source == static_cast<i8>(i) || source(i).is_in_memory(); }

  xb::RegExp address() const;
  xb::Address memory_of(const Operand& operand, u32 offset = 0) const;
  static xb::Address sized(xb::Address address, u32 bytes) {
    address.setBit(static_cast<int>(8 * bytes));
    return address;
  }
  xb::RegExp lane_at(const Operand& vector, const xb::Reg64& lane, const xb::Reg64& spare);

  // Calls `use` with source `i` as memory, or as the register that `make` names.
  template <class Make, class Use>
  void with_source(u32 i, Make make, Use use) {
    if (!is_in_memory(i)) return use(make(source(i)));
    use(source(i) ? memory_of(source(i)) : ptr[address()]);
  }
  template <class Use>
  void with_vector(u32 i, Use use) {
    with_source(
        i, [&](const Operand& operand) { return y(operand); }, use);
  }
  template <class Use>
  void with_gpr(u32 i, Use use) {
    with_source(
        i, [&](const Operand& operand) { return r(operand); }, use);
  }

  void clear(const xb::Ymm& vector) { has_evex_ ? vpxord(vector, vector, vector) : vpxor(vector, vector, vector); }

  void store(const xb::RegExp& to, const xb::Reg64& from) { mov(ptr[to], from.changeBit(8 * at_->bytes)); }

  // encode.cpp
  void find_needs(std::span<const BlockId> order);
  void prologue();
  void epilogue();
  void encode_block(BlockId id, BlockId next);
  void jump(BlockId target, std::optional<Condition> condition);
  void encode_instruction();
  void call_routine();
  void move();

  // encode_vector.cpp
  using FmaForm = void (xb::CodeGenerator::*)(const xb::Xmm&, const xb::Xmm&, const xb::Operand&);
  void fma(const std::array<FmaForm, 6>& forms);
  void ternary();
  void test_lanes(const xb::Operand& second);
  void mask_bits(const xb::Reg32& to, const Operand& mask);
  void round(const xb::Operand& from);
  void insert();
  void extract_piece(const xb::Operand& to, const Operand& from);
  void vector_load();
  void masked_load();
  void masked_store();
  void lane();
  void vector_store();
  void gather();
  void lane_loop();

  // encode_scalar.cpp
  void load(const xb::Reg64& to, const xb::RegExp& from);
  void add_to();
  void atomic();
  void copy_source(const xb::Reg32e& to, u32 i);
  template <class Second>
  void apply(const xb::Reg32e& to, const Second& second);
  void binary();
  void shift();
  void extend();
  void divide();
  void compare();
  void set();
  void select();

  const MachineCode& code_;
  targets::Caller caller_;
  u32 vector_bytes_;
  bool has_evex_;
  std::vector<xb::Reg64> saved_;
  bool has_frame_ = false;
  const Instr* at_ = nullptr;
  const u8* data_ = nullptr;
  Table<BlockId, size_t> offsets_;
  std::vector<std::pair<size_t, BlockId>> forward_jumps_;  // by where each ends
};

}  // namespace weft::x86

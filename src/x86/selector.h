// Instruction selection. select.cpp has control flow and operands; the other select_*.cpp files have the patterns.
//
// A scalar integer lives in a general register, where a bool is 0 or 1. Everything else lives in vector registers:
// a scalar float is repeated in all lanes, and a bool lane is all ones or all zeros. Eight 64-bit lanes take two
// registers, with lanes 0, 1, 4, 5 in the first, so that words and masks get there without crossing 128-bit halves.
#pragma once

#include <optional>
#include <unordered_map>

#include "ir/function.h"
#include "rules/facts.h"
#include "simd/queries.h"
#include "x86/machine.h"

namespace weft::x86 {

class Selector {
 public:
  explicit Selector(const ir::Function& function);
  MachineCode run();

 private:
  using Value = ir::Value;
  using Inst = ir::Inst;
  using M = Mnemonic;
  using Pair = std::array<Reg, 2>;

  // The forms in which a value is at hand.
  struct Forms {
    Reg gpr;

    Pair vector;
    ir::Region broadcast_scope;  // where `vector` is valid, if a user made it from `gpr`
    Reg inverse;                 // of a mask
    Reg shorts;                  // the low 16 bits of each lane, packed
    Reg odd_lanes;               // moved down into the even ones
    Pair wide;                   // a mask as 64-bit lanes, or a word paired with the next field of its record
  };
  struct Address {
    Reg base, index;
    i32 displacement = 0;
    Address plus(i64 bytes) const { return {base, index, static_cast<i32>(displacement + bytes)}; }
  };
  struct OpenConstruct {
    Value construct;
    BlockId entry;  // the block before it
    std::vector<BlockId> exits;
  };
  class Lanes;

  // select.cpp
  void select_region(ir::Region region);
  void select(Value value);
  void select_construct(Value construct);
  void select_jump(Value value);
  BlockId begin_block();
  std::vector<Operand> make_params(ir::ValueRange values);
  std::vector<Reg> make_args(std::span<const Value> values, ir::ValueRange receivers);
  bool lives_in_vectors(Value value) const { return in_[value].is_vector || is_float(in_.type(value)); }
  u32 register_count(Value value) const { return in_[value].is_vector && bit_width(in_.type(value)) == 64 ? 2 : 1; }

  Reg gpr(Value value);
  Reg vec(Value value, u32 half = 0);
  Reg broadcast(Reg scalar, ir::Type type);
  void define_vector(Value value, Pair regs);
  void define_inverse(Value value, Reg inverse);
  Reg constant(const VectorBits& bits);
  Reg repeated(u64 bits, u32 width = 32);
  std::optional<VectorBits> constant_lanes(Value value) const;
  std::optional<i32> immediate(Value value) const;

  Reg new_reg(Bank bank) { return code_.regs.add({bank}); }
  Instr& add(M mnemonic, std::initializer_list<Reg> sources = {}, i64 imm = 0);
  Reg result(Instr& instr, Bank bank) { return (instr.result = new_reg(bank)).reg; }
  Reg v(M mnemonic, std::initializer_list<Reg> sources, i64 imm = 0) {
    return result(add(mnemonic, sources, imm), Bank::Vector);
  }
  Reg g(M mnemonic, ir::Type type, std::initializer_list<Reg> sources, i64 imm = 0);

  // select_scalar.cpp
  Reg scalar_alu(const Inst& inst);
  Reg scalar_binary(M mnemonic, const Inst& inst);
  Reg scalar_division(const Inst& inst, Reg dividend, Reg divisor);
  Condition compare(Value condition);
  Condition compare(ir::Op op, Value x, Value y);
  Reg choose(Condition condition, ir::Type type, Reg yes, Reg no);

  // select_vector.cpp
  void vector_alu(Value value);
  Reg lanewise(const Inst& inst, u32 half);
  Reg multiply(const Inst& inst, u32 half);
  Reg multiply_high(const Inst& inst);
  Reg shift(const Inst& inst, u32 half);
  Reg fused_multiply_add(const Inst& inst, u32 half);
  Reg float_extreme(const Inst& inst, u32 half);
  Reg blend(const Inst& inst, u32 half);
  void mask_logic(Value value);
  void vector_compare(Value value);
  void lane_by_lane(Value value);
  Reg wide_mask(Value mask, u32 half);
  Reg odd_lanes(Value value);

  // select_dots.cpp
  Reg dot_product(const Inst& inst);
  Pair bytes_as_shorts(Value value, bool is_signed);

  // select_lanes.cpp
  void convert(Value value);
  Pair widen_words(Reg low, Reg high) { return {v(M::vunpcklps, {low, high}), v(M::vunpckhps, {low, high})}; }
  Reg low_words(Pair pair) { return v(M::vshufps, {pair[0], pair[1]}, 0x88); }
  Reg high_words(Pair pair) { return v(M::vshufps, {pair[0], pair[1]}, 0xdd); }
  Pair to_doubles(M mnemonic, Value source);
  Reg from_doubles(M mnemonic, Pair source);
  Reg float_to_word(Value source);
  Reg float_to_unsigned(Value source);
  Reg shorts(Value value);
  Reg extract(Value vector, u32 lane);
  void select_extract(Value value);
  Reg permute(Value vector, Value lanes);

  // select_memory.cpp and select_records.cpp
  Address address(const Inst& access, bool may_use_index = true);
  Instr& add_access(M mnemonic, const Address& at, u32 bytes, std::initializer_list<Reg> sources = {}, i64 imm = 0);
  Reg vload(M mnemonic, const Address& at, u32 bytes = kVectorBytes, Reg first = {}, i64 imm = 0);
  void select_load(Value value);
  void select_store(Value store);
  void select_atomic(Value value);
  void select_gather(const Inst& inst);
  void select_scatter(const Inst& inst);
  Reg gather_words(Lanes& lanes);
  Reg gather_nearby_words(Lanes& lanes);
  Reg blend_of_loads(Lanes& lanes, M broadcast);
  void gather_narrow(Lanes& lanes, Value field);
  void gather_pairs(Lanes& lanes, ir::ValueRange results);
  void gather_quads(Lanes& lanes, ir::ValueRange results);
  void scatter_field(Lanes& lanes, Value value);
  void scatter_records(Lanes& lanes, std::span<const Value> values);
  Reg load_halves(const Address& low, const Address& high);
  std::array<Reg, 4> transpose(const std::array<Reg, 4>& rows);

  struct BitsHash {
    size_t operator()(const VectorBits& bits) const;
  };

  const ir::Function& in_;
  MachineCode code_;
  Table<Value, Forms> forms_;
  std::unordered_map<VectorBits, Reg, BitsHash> constants_;
  std::unordered_map<u64, Pair> split_bytes_;  // by value, region and sign
  rules::FactFinder facts_;
  std::vector<OpenConstruct> open_;  // by depth
  BlockId block_;
  ir::Region region_;
  bool is_volatile_ = false;  // of the instruction in hand
  bool is_cold_ = false;
  bool leaves_loop_ = false;
};

/// Where each lane of a gather or scatter goes.
class Selector::Lanes {
 public:
  Lanes(Selector& selector, const Inst& access);

  const ir::Access how;
  const Value offsets;
  std::optional<VectorBits> table;  ///< The offsets, where they are constant. The least is 0.
  Address start;

  /// Whether each run of `count` lanes is `stride` bytes apart.
  bool has_stride(u32 stride, u32 count = kLanes) const;
  /// A bit for each lane that is known to have this one's address.
  u32 twins_of(u32 lane) const;
  /// The bytes from `start` that hold all lanes' records of `bytes` each.
  u32 span(u32 bytes) const;
  bool has_slack() const { return simd::is_scratch(how.space); }
  Address operator[](u32 lane);

 private:
  Selector& selector_;
};

}  // namespace weft::x86

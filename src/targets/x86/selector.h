// Instruction selection. codegen/vector_selection.h says where values live, and the select_*.cpp files have the
// patterns, for AVX2 and AVX-512 alike. Most shuffles stay within *blocks* of 128 bits. So of 64-bit lanes, the first
// two of each four are in the first register, and words and masks get there without crossing a block.
#pragma once

#include <unordered_map>

#include "codegen/vector_selection.h"
#include "rules/facts.h"
#include "simd/queries.h"
#include "targets/x86/instructions.h"

namespace weft::x86 {

class Selector final : public codegen::VectorSelection<kMostLanes> {
 public:
  Selector(const codegen::Architecture& architecture, const ir::Function& function)
      : VectorSelection(architecture, function) {}

 private:
  using M = Mnemonic;
  class Lanes;

  bool has_evex() const { return is_avx512(code_); }
  u32 vector_bytes() const { return lanes_ * sizeof(u32); }
  i32 all_lanes() const { return (1 << lanes_) - 1; }
  u32 block_count() const { return lanes_ / 4; }

  // select.cpp
  void select(Value value) override;
  Reg logic(Logic op, Pair operands) override;
  Reg invert(Reg vector) override { return v(M::vpxor, {vector, repeated(~0U)}); }
  Reg load_immediate(ir::Type type, u64 bits) override { return g(M::mov, type, {}, static_cast<i64>(bits)); }
  Reg broadcast(Reg scalar, ir::Type type) override;
  Reg first_lane(Reg vector, ir::Type type) override;
  void call(Reg routine) override { add(M::call, {routine}).bytes = 8; }
  bool has_trait(Value real, rules::FloatTrait trait) { return (facts_.of(in_, real).traits & trait) != 0; }

  Instr& add(M mnemonic, std::initializer_list<Reg> sources = {}, i64 imm = 0);
  Reg v(M mnemonic, std::initializer_list<Reg> sources, i64 imm = 0) {
    return result(add(mnemonic, sources, imm), Bank::Vector);
  }
  Reg g(M mnemonic, ir::Type type, std::initializer_list<Reg> sources, i64 imm = 0);

  // select_scalar.cpp
  Reg scalar_alu(const Inst& inst);
  Reg widen_scalar(const Inst& inst);
  void select_mask_bits(Value value);
  Reg scalar_binary(M mnemonic, const Inst& inst);
  Reg scalar_division(const Inst& inst, Reg dividend, Reg divisor);
  Condition is_not_zero(Reg word) override;
  Condition compare(ir::Op op, Value x, Value y) override;
  Reg choose(Condition condition, ir::Type type, Reg yes, Reg no);

  // select_vector.cpp
  void vector_alu(Value value);
  Reg lanewise(const Inst& inst, u32 half);
  Reg multiply(const Inst& inst, u32 half);
  Reg multiply_high(const Inst& inst);
  Reg shift(const Inst& inst, u32 half);
  Reg fused_multiply_add(const Inst& inst, u32 half);
  Reg float_extreme(const Inst& inst, u32 half);
  Reg signs_behind(Value mask);
  Reg blend(const Inst& inst, u32 half);
  Reg blend(Reg no, Reg yes, Reg mask) { return v(has_evex() ? M::vpternlogd : M::vblendvps, {no, yes, mask}); }
  Reg blend_lanes(Reg no, Reg yes, u32 lanes);
  void vector_compare(Value value);
  void lane_by_lane(Value value);
  Reg wide_mask(Value mask, u32 half);
  Reg odd_lanes(Value value);

  // select_dots.cpp
  Reg dot_product(const Inst& inst);
  Reg mix_of_shorts(const Inst& inst);
  Reg spread_bytes(const Inst& masking);
  Reg inner_byte(const Inst& masking);
  Pair bytes_as_shorts(Value value, bool is_signed);

  // select_lanes.cpp
  void convert(Value value);
  Pair widen_words(Reg low, Reg high) { return {v(M::vunpcklps, {low, high}), v(M::vunpckhps, {low, high})}; }
  Reg low_words(Pair pair) override { return v(M::vshufps, {pair[0], pair[1]}, 0x88); }
  Reg high_words(Pair pair) { return v(M::vshufps, {pair[0], pair[1]}, 0xdd); }
  Pair to_doubles(M mnemonic, Value source);
  Reg from_doubles(M mnemonic, Pair source);
  Reg float_to_word(Value source);
  Reg float_to_unsigned(Value source);
  Reg reorder_pairs(Reg vector, bool gathers_even);
  Reg insert(Reg whole, Reg piece, u32 bytes, u32 place);
  Reg piece_of(Reg whole, u32 bytes, u32 place);
  Reg shorts(Value value);
  Reg extract(Value vector, u32 lane);
  void select_extract(Value value);
  Reg permute(Value vector, Value lanes);

  // select_memory.cpp and select_records.cpp
  Address address(const Inst& access, bool may_use_index = true);
  Instr& add_access(M mnemonic, const Address& at, u32 bytes, std::initializer_list<Reg> sources = {}, i64 imm = 0);
  /// Of a whole vector, by default.
  Reg vload(M mnemonic, const Address& at, u32 bytes = 0, Reg first = {}, i64 imm = 0);
  Reg load_vector(const Address& at) override { return vload(M::vload, at); }
  void store_vector(const Address& at, Reg vector) override { add_access(M::vstore, at, vector_bytes(), {vector}); }
  void store_scalar(const Address& at, Reg scalar, u32 bytes) override { add_access(M::store, at, bytes, {scalar}); }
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
  Reg load_runs(Lanes& lanes, u32 first, u32 bytes);
  Reg load_singly(Lanes& lanes, std::span<const u32> which, u32 bytes);
  std::array<Reg, 4> transpose(const std::array<Reg, 4>& rows);

  Table<Value, Reg> odd_lanes_;                // moved down into the even ones
  std::unordered_map<u64, Pair> split_bytes_;  // by value, region and sign
  rules::FactFinder facts_;
  /// Vectors that were loaded whole from scratch memory, in this region and since the last write.
  std::unordered_map<u32, Address> still_in_memory_;
  ir::Region last_region_;
  bool is_volatile_ = false;  // of the instruction in hand
};

/// Where each lane of a gather or scatter goes.
class Selector::Lanes : public LanePattern {
 public:
  Lanes(Selector& selector, const Inst& access);

  const ir::Access how;
  const Value offsets;
  Address start;
  Value pointers;  ///< Where each lane has its own base, and no offset.

  bool has_slack() const { return simd::is_scratch(how.space); }
  Address operator[](u32 lane);

 private:
  Selector& selector_;
  std::optional<Address> offsets_in_memory_;  // which spares them the trip through a spill slot
};

}  // namespace weft::x86

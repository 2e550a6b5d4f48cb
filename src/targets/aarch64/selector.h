// Instruction selection. codegen/vector_selection.h says where values live, and the select_*.cpp files have the
// patterns. Of four 64-bit lanes, 0 and 1 are in the first register.
#pragma once

#include <map>
#include <tuple>

#include "codegen/vector_selection.h"
#include "rules/facts.h"
#include "targets/aarch64/aarch64.h"
#include "targets/aarch64/assembler.h"

namespace weft::aarch64 {

class Selector final : public codegen::VectorSelection<kLanes> {
 public:
  Selector(const ir::Function& function, Features features)
      : VectorSelection(kArchitecture, function), features_(features), in_first_lane_(function.size()) {}

 private:
  using M = Mnemonic;
  using Sources = std::initializer_list<Reg>;
  class Lanes;

  // select.cpp
  void select(Value value) override;
  Reg logic(Logic op, Pair operands) override;
  Reg invert(Reg vector) override { return v(M::vmvn, {vector}); }
  Reg load_immediate(ir::Type type, u64 bits) override { return g(M::constant, type, {}, static_cast<i64>(bits)); }
  Reg broadcast(Reg scalar, ir::Type type) override;
  Reg first_lane(Reg vector, ir::Type type) override;
  void call(Reg routine) override { add(M::call, {routine}); }
  bool has_trait(Value real, rules::FloatTrait trait) { return (facts_.of(in_, real).traits & trait) != 0; }

  Instr& add(M mnemonic, Sources sources = {}, u32 bytes = 8, i64 imm = 0);
  /// These two make a vector whose lanes have `bytes`, and a scalar of `type`.
  Reg v(M mnemonic, Sources sources, u32 bytes = 4, i64 imm = 0) {
    return result(add(mnemonic, sources, bytes, imm), Bank::Vector);
  }
  Reg g(M mnemonic, ir::Type type, Sources sources, i64 imm = 0) {
    return result(add(mnemonic, sources, register_bytes(type), imm), Bank::General);
  }
  static u32 register_bytes(ir::Type type) { return bit_width(type) == 64 ? 8 : 4; }

  // select_scalar.cpp
  Reg scalar_alu(const Inst& inst);
  Reg scalar_sum(const Inst& inst);
  Reg plus(Reg x, ir::Type type, i64 constant);
  Reg scalar_logic(M by_register, M by_immediate, const Inst& inst);
  Reg scalar_shift(M by_register, M by_immediate, const Inst& inst);
  Reg scalar_division(const Inst& inst, Reg dividend, Reg divisor);
  Reg widen_scalar(const Inst& inst);
  Reg packed_mask(Reg mask) { return g(M::fmov_x, ir::Type::I64, {v(M::xtn_4h, {mask})}); }
  Condition is_not_zero(Reg word) override;
  Condition compare(ir::Op op, Value x, Value y) override;
  Reg choose(M mnemonic, Condition condition, ir::Type type, Reg yes, Reg no);

  // select_vector.cpp
  void vector_alu(Value value);
  Reg lanewise(const Inst& inst, u32 half);
  Reg sum(const Inst& inst, u32 half);
  Reg wide_product(const Inst& inst, u32 half);
  Reg dot_product(const Inst& inst, Reg addend);
  Reg mix_of_shorts(const Inst& inst);
  Reg shift(const Inst& inst, u32 half);
  Reg float_product(const Inst& inst, u32 half);
  Reg float_extreme(const Inst& inst, u32 half);
  Reg blend(const Inst& inst, u32 half);
  Reg wide_mask(Value mask, u32 half);
  void vector_compare(Value value);
  void lane_by_lane(Value value);

  // select_lanes.cpp
  void convert(Value value);
  Pair interleave(Reg low, Reg high) { return {v(M::zip1, {low, high}), v(M::zip2, {low, high})}; }
  Reg low_words(Pair pair) override { return v(M::uzp1, {pair[0], pair[1]}); }
  Reg high_words(Pair pair) { return v(M::uzp2, {pair[0], pair[1]}); }
  Reg packed_halves(Value real);
  Reg as_halves(Value real);
  Reg shorts(Value value);
  Reg extract(Value vector, u32 lane);
  void select_extract(Value value);
  Reg permute(Value vector, Value lanes);
  Reg permute(Reg source, VectorBits lanes);

  // select_memory.cpp
  Address address(const Inst& access);
  Address within_reach_of_pairs(const Address& at);
  Reg pointer_to(const Address& at) { return plus(at.base, ir::Type::I64, at.displacement); }
  Instr& add_access(M mnemonic, const Address& at, u32 bytes, Sources sources = {}, i64 imm = 0);
  Reg vload(const Address& at, u32 bytes) { return result(add_access(M::load, at, bytes), Bank::Vector); }
  Reg load_vector(const Address& at) override { return vload(at, kVectorBytes); }
  void store_vector(const Address& at, Reg vector) override { add_access(M::store, at, kVectorBytes, {vector}); }
  void store_scalar(const Address& at, Reg scalar, u32 bytes) override { add_access(M::store, at, bytes, {scalar}); }
  void select_access(Value value);
  void select_load(Value value);
  void select_store(const Inst& inst);
  Reg select_atomic(const Inst& inst);

  // select_gathers.cpp
  void select_gather(const Inst& inst);
  void select_scatter(const Inst& inst);
  Instr& add_masked(M mnemonic, Lanes& lanes, Value mask, Reg values = {});
  std::array<Reg, kLanes> load_each(Lanes& lanes, u32 bytes, u32 offset = 0);
  Reg gather_field(Lanes& lanes, u32 offset = 0);
  void gather_records(Lanes& lanes, ir::ValueRange results);
  void load_interleaved(const Address& at, u32 count, ir::ValueRange results);
  void scatter_field(Lanes& lanes, Value value);
  void scatter_records(Lanes& lanes, std::span<const Value> values);
  std::array<Reg, 4> transpose(const std::array<Reg, 4>& rows);

  const Features features_;
  Table<Value, Reg> in_first_lane_;  // a float as it was loaded, which a product can take with no broadcast
  std::map<std::tuple<BlockId, Reg, i32>, Reg> anchors_;
  rules::FactFinder facts_;
};

}  // namespace weft::aarch64

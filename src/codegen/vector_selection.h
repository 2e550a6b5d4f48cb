// Where values live on a CPU with vectors of up to `kMostLanes` words, and the patterns that follow from that alone.
//
// A scalar integer lives in a general register, where a bool is 0 or 1 and a word's high half is unspecified.
// Everything else lives in vector registers: a scalar float is repeated in all lanes, a bool lane is all ones or all
// zeros, and a vector of 64-bit lanes takes two registers.
//
// A pattern makes its value in every form that might serve, and drop_unused() drops those that no user takes.
#pragma once

#include <optional>
#include <unordered_map>

#include "codegen/selection.h"

namespace weft::codegen {

template <u32 kMostLanes>
class VectorSelection : public Selection {
 protected:
  using Value = ir::Value;
  using Inst = ir::Inst;
  using Pair = std::array<Reg, 2>;
  using VectorBits = std::array<u32, kMostLanes>;  ///< Those of a shorter vector repeat.

  struct Forms {
    Reg gpr;
    Pair vector;
    ir::Region broadcast_scope;  ///< Where `vector` is valid, if a user made it from `gpr`.
    Reg inverse;                 ///< Of a mask, or of its bits.
    Reg shorts;                  ///< The low 16 bits of each lane, packed.
    Pair wide;                   ///< A mask as 64-bit lanes, or a word paired with the next field of its record.
  };
  /// With no base, it is in the call block.
  struct Address {
    Reg base, index;
    i32 displacement = 0;
    Address plus(i64 bytes) const { return {base, index, static_cast<i32>(displacement + bytes)}; }
  };
  /// What is known of where the lanes of a gather or scatter go.
  struct LanePattern {
    std::optional<VectorBits> table;  ///< The offsets, where they are constant. The least is 0.
    u32 lanes = 0;

    /// Whether each run of `count` lanes is `stride` bytes apart.
    bool has_stride(u32 stride, u32 count = kMostLanes) const;
    /// A bit for each lane that is known to have this one's address.
    u32 twins_of(u32 lane) const;
    /// The bytes from the start that hold all lanes' records of `bytes` each.
    u32 span(u32 bytes) const;
  };

  VectorSelection(const Architecture& architecture, const ir::Function& function)
      : Selection(architecture, function),
        lanes_(architecture.registers.vector_bytes / sizeof(u32)),
        forms_(function.size()) {}

  // What a target supplies.

  enum class Logic : u8 { And, Or, Xor, AndNot };  ///< The last inverts its second operand.
  virtual Reg logic(Logic op, Pair operands) = 0;
  virtual Reg invert(Reg vector) = 0;
  virtual Reg load_immediate(ir::Type type, u64 bits) = 0;
  virtual Reg broadcast(Reg scalar, ir::Type type) = 0;
  virtual Reg first_lane(Reg vector, ir::Type type) = 0;
  virtual Reg low_words(Pair pair) = 0;
  /// These two set the flags, and return the condition under which the answer is yes.
  virtual Condition compare(ir::Op op, Value x, Value y) = 0;
  virtual Condition is_not_zero(Reg word) = 0;
  virtual Reg load_vector(const Address& at) = 0;
  virtual void store_vector(const Address& at, Reg vector) = 0;
  virtual void store_scalar(const Address& at, Reg scalar, u32 bytes) = 0;
  virtual void call(Reg routine) = 0;

  // Operands and results.

  bool lives_in_vectors(Value value) const { return in_[value].is_vector || is_float(in_.type(value)); }
  u32 register_count(Value value) const { return in_[value].is_vector && bit_width(in_.type(value)) == 64 ? 2 : 1; }
  Reg gpr(Value value);
  Reg vec(Value value, u32 half = 0);
  void define_vector(Value value, Pair regs);
  void define_inverse(Value value, Reg inverse);
  /// `compare_half(i)` gives the mask, or its inverse, for register `i` of the operands.
  void define_comparison(Value value, bool is_inverted, auto compare_half) {
    Pair halves{compare_half(0)};
    const bool has_halves = in_[value].is_vector && bit_width(in_.type(in_[value].left())) == 64;
    if (has_halves) halves[1] = compare_half(1);
    const Reg mask = has_halves ? low_words(halves) : halves[0];
    if (is_inverted) return define_inverse(value, mask);
    define_vector(value, {mask});
    if (has_halves) forms_[value].wide = halves;
  }
  Reg result(Instr& instr, Bank bank) { return (instr.result = new_reg(bank)).reg; }

  Reg constant(const VectorBits& bits);
  Reg repeated(u64 bits, u32 width = 32);
  std::optional<VectorBits> constant_lanes(Value value) const;
  std::optional<i32> immediate(Value value) const;
  LanePattern pattern_of(const Inst& access) const;
  /// Moves a small constant from a pointer to the displacement.
  Value without_constant(Value pointer, i32& displacement) const;

  // Patterns.

  Condition test(Value condition) override;
  void mask_logic(Value value);
  void select_call(const Inst& inst);

  const u32 lanes_;
  Table<Value, Forms> forms_;

 private:
  std::vector<Operand> make_params(ir::ValueRange values) override;
  std::vector<Reg> make_args(std::span<const Value> values, ir::ValueRange receivers) override;

  struct BitsHash {
    size_t operator()(const VectorBits& bits) const;
  };
  std::unordered_map<VectorBits, Reg, BitsHash> constants_;
};

extern template class VectorSelection<4>;
extern template class VectorSelection<16>;

}  // namespace weft::codegen

// What each ALU op means to the solver. Tests hold this to ir::evaluate().
#pragma once

#include <z3++.h>

#include <span>

#include "ir/op.h"

namespace weft::rules {

/// A value in a formula. A float has both forms, so that arithmetic need not go through its bits.
struct Symbol {
  z3::expr bits;    ///< A bit vector, or for a bool a boolean.
  z3::expr number;  ///< A float's value; otherwise the same as `bits`.

  explicit Symbol(const z3::expr& both) : bits(both), number(both) {}
  Symbol(z3::expr bits, z3::expr number) : bits(std::move(bits)), number(std::move(number)) {}
};
using Symbols = std::span<const Symbol>;

/// Bit-exact meanings, on types whose widths are all divided by `shrink`.
class Meaning {
 public:
  explicit Meaning(z3::context& context, u32 shrink = 1);
  virtual ~Meaning() = default;

  u32 width(ir::Type type) const { return ir::bit_width(type) / shrink_; }
  virtual Symbol variable(ir::Type type);
  Symbol constant(ir::Type type, u64 bits);
  virtual Symbol real(ir::Type type, double value);

  Symbol apply(ir::Op op, ir::Type source, ir::Type result, Symbols operands);
  z3::expr is_defined_on_gpus(ir::Op op, ir::Type result, Symbols operands);

  /// What is true by the definition of the values made so far.
  z3::expr axioms;
  /// Where the ops applied so far have a value. Only real numbers have gaps.
  z3::expr domain;

 protected:
  /// An op that takes or gives a float.
  virtual Symbol apply_to_floats(ir::Op op, ir::Type result, Symbols operands);
  /// Of such an op it is known only that equal operands give equal results.
  Symbol apply_unknown(ir::Op op, ir::Type result, Symbols operands);
  z3::expr fresh(const z3::sort& sort);

  struct Application {
    ir::Op op;
    std::vector<Symbol> operands;
    Symbol result;
  };

  z3::context& context_;
  std::vector<Application> unknowns_;

 private:
  z3::sort float_sort(ir::Type type) const;
  Symbol from_bits(ir::Type type, const z3::expr& bits) const;
  Symbol from_number(const z3::expr& number) const;
  z3::expr rounded_to(ir::Type type, const z3::expr& number) const;
  z3::expr to_integer(bool is_signed, ir::Type type, const z3::expr& x);
  z3::expr float_arithmetic(ir::Op op, ir::Type result, Symbols operands);

  u32 shrink_;
  u32 fresh_count_ = 0;
};

/// Floats as real numbers, with no rounding, NaN, infinity or signed zero.
class RealMeaning : public Meaning {
 public:
  using Meaning::Meaning;
  Symbol variable(ir::Type type) override;
  Symbol real(ir::Type type, double value) override;

 private:
  Symbol apply_to_floats(ir::Op op, ir::Type result, Symbols operands) override;
  z3::expr quotient(const z3::expr& x, const z3::expr& y);
  z3::expr root(const z3::expr& x);
  z3::expr power(ir::Type type, Symbols operands);
  z3::expr exponential_or_logarithm(ir::Op op, ir::Type type, const Symbol& operand);
};

/// An op on integers and bools. A result that is an integer has `width` bits.
z3::expr integer_meaning(ir::Op op, u32 width, Symbols operands);
z3::expr resized(const z3::expr& bits, u32 width);
z3::expr wide_quotient(const z3::expr& high, const z3::expr& divisor);

}  // namespace weft::rules

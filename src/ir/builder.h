// Builds a function from top to bottom, folding constants and merging equal values as it goes.
#pragma once

#include <initializer_list>

#include "ir/function.h"

namespace weft::ir {

class Builder;

/// Operands, written as a braced list or taken from any contiguous container.
struct Args : std::span<const Value> {
  using std::span<const Value>::span;
  Args(std::span<const Value> values) : span(values) {}
  Args(std::initializer_list<Value> values) : span(values.begin(), values.size()) {}
};

/// Sees each ALU op before it is made, and may give a simpler value in its place.
class Peephole {
 public:
  virtual ~Peephole() = default;
  /// `inst` has its op, type, flags and operands. Returns no value to leave it alone.
  virtual Value simplify(Builder& builder, const Inst& inst) = 0;
};

class Builder {
 public:
  explicit Builder(std::span<const Type> params = {}, u32 expected_size = 64);
  /// Returns from a body that is still open, and hands over the function.
  Function finish();

  /// The function so far. References to its instructions last only until the next one is made.
  Function& function() { return function_; }
  const Function& function() const { return function_; }
  const Inst& operator[](Value value) const { return function_[value]; }
  Type type(Value value) const { return function_.type(value); }

  // These apply to the instructions that follow.
  Location location;
  Flags float_flags = 0;         ///< Liberties or kPrecise, for each ALU op made by alu().
  Peephole* peephole = nullptr;  ///< Not owned.
  bool folds = true;             ///< Off, each op is made exactly as asked.

  Value constant(Type type, u64 bits) { return intern({.op = Op::Const, .type = type, .imm = bits & all_ones(type)}); }
  Value word(u64 bits) { return constant(Type::I32, bits); }
  Value boolean(bool value) { return constant(Type::Bool, value); }
  Value real(Type type, double value) { return constant(type, float_bits(type, value)); }
  Value undef(Type type) { return intern({.op = Op::Undef, .type = type}); }

  /// An ALU op whose result type follows from its operands.
  Value alu(Op op, Args args);
  Value alu(Op op, Type type, Args args) { return emit(op, type, args, 0, float_flags); }
  /// Any op but a construct or terminator.
  Value emit(Op op, Type type, Args args = {}, u64 imm = 0, Flags flags = 0) {
    return emit({.op = op, .type = type, .flags = flags, .imm = imm, .args = args});
  }
  /// Takes the op, type, is_vector, flags, imm and args.
  Value emit(const Inst& inst);
  ValueRange emit_with_results(const Inst& inst, std::span<const Type> types);

  Value local(Value initial, bool is_vector = false);
  Value get(Value local);
  void set(Value local, Value value) { emit(Op::Set, Type::Void, {local, value}); }

  // Constructs. A region that is still open when it ends exits its own construct with no values.
  Value begin_block() { return begin_construct({.op = Op::Block}); }
  Value begin_if(Value condition);
  void begin_else();
  /// A param is a vector when its first value is.
  Value begin_loop(Args initial = {}, Flags flags = 0);
  /// Ends the innermost construct. Its results have the types of its exits' operands.
  ValueRange end();

  void exit(Value construct, Args values = {}) { terminate(Op::Exit, construct, values); }
  void repeat(Value loop, Args values = {}) { terminate(Op::Repeat, loop, values); }
  void unreachable() { terminate(Op::Unreachable, Value(0), {}); }
  /// `if (condition) exit`.
  void exit_if(Value condition, Value construct, Args values = {});

  /// False after a terminator, or after a construct that nothing exits. What is made then goes in no
  /// region, and such a construct has no results.
  bool is_reachable() const { return is_reachable_; }
  Region region() const { return region_; }
  /// Whether `value` may be an operand here.
  bool is_visible(Value value) const { return is_open_[function_[value].region] != 0; }
  /// The value that emit(inst) would merge with, if there is one.
  Value find(const Inst& inst) const;

 private:
  struct OpenConstruct {
    Value construct;
    bool was_reachable;
    std::vector<Value> last_exit;  // with a vector in each place where any exit had one
  };

  Value fold(const Inst& given);
  Value intern(const Inst& inst);
  const Value* keep(std::span<const Value> args);
  Value add(const Inst& inst);
  void link(Value value);
  Value& bucket_of(const Inst& inst) const;
  Value begin_construct(Inst inst);
  void open_region(Region region);
  void close_region();
  Value add_projection(Op op, Value owner, Type type, bool is_vector);
  void terminate(Op op, Value target, Args values);

  Function function_;
  Region region_ = Function::kBody;
  bool is_reachable_ = true;
  std::vector<OpenConstruct> open_;  // indexed by depth
  Table<Region, u8> is_open_;
  mutable std::vector<Value> buckets_;  // open addressing; a value that is no longer visible gives way to its twin
  u32 bucket_load_ = 0;
};

}  // namespace weft::ir

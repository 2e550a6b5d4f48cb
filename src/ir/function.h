// A function: structured SSA in flat tables. Only a Builder makes one, and a pass makes a new one.
//
// - The body is a block, value 0. Its params are the function's, and `exit` to it returns.
// - Every region ends in its only terminator.
// - A value is visible after it in its region, nested regions included, and nowhere else: values leave
//   a construct only as its results. Constants and undefs are visible everywhere.
// - An operand's id is lower than its user's.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "ir/immediates.h"
#include "ir/op_set.h"

namespace weft::ir {

using Flags = u16;
enum Flag : Flags {
  // Liberties that a float op allows.
  kNoNan = 1 << 0,
  kNoInf = 1 << 1,
  kNoSignedZero = 1 << 2,
  kRealAlgebra = 1 << 3,
  kAllLiberties = kNoNan | kNoInf | kNoSignedZero | kRealAlgebra,
  kPrecise = 1 << 4,  ///< Allows none, and a GPU must not fuse it either.

  kInvariant = 1 << 5,   ///< A load of memory that no invocation writes.
  kVolatile = 1 << 6,    ///< An access that is coherent or volatile: never merged, moved or dropped.
  kNonUniform = 1 << 7,  ///< A step whose descriptor may differ between invocations.
  kUnroll = 1 << 8,      ///< The source's hints on a loop.
  kDontUnroll = 1 << 9,
  kRoundsToHalf = 1 << 10,  ///< A subgroup reduction of floats that rounds each step to a half.

  // Only in code for a GPU.
  kRelaxed = 1 << 11,        ///< SPIR-V's RelaxedPrecision: the result may be computed in 16 bits.
  kRelaxedSigned = 1 << 12,  ///< With kRelaxed, on an integer that is widened again by its sign.

  // The memory order of a coherent `load_at` or `store_at`, or of an `atomic_at`. With neither it is relaxed.
  kAcquires = 1 << 13,
  kReleases = 1 << 14,
};

struct Inst {
  Op op = Op::Undef;
  Type type = Type::Void;
  bool is_vector = false;  ///< Only after vectorising.
  Flags flags = 0;
  Location location;
  Region region;  ///< Where it stands. Params belong to their body, and results to their owner's region.
  u64 imm = 0;
  std::span<const Value> args;
  ValueRange results;
  Value next;
  u32 exit_count = 0;  ///< Of a construct: how many `exit`s name it.

  template <class T>
  T as() const {
    return from_imm<T>(imm);
  }
  /// The construct that a terminator names, or the owner of a param or result.
  Value target() const { return Value(imm); }
  /// A construct's first region, and an `if`'s second.
  Region body() const { return Region(imm); }
  Region else_body() const { return Region(imm + 1); }
  IdRange<Region> regions() const { return {body(), op == Op::If ? 2U : has(op, kConstruct) ? 1U : 0U}; }

  // Operands by name. Of an `if` or a select:
  Value condition() const { return args[0]; }
  Value if_true() const { return args[1]; }
  Value if_false() const { return args[2]; }
  // Of an op with one operand, and the value that a subgroup op moves:
  Value operand() const { return args[0]; }
  // Of an op with two operands:
  Value left() const { return args[0]; }
  Value right() const { return args[1]; }
  // Of `load_at`, `store_at`, `atomic_at`, `gather` and `scatter`. The last two add lane_offsets() to the offset.
  Value base() const { return args[0]; }
  Value offset() const { return args[1]; }
  Value lane_offsets() const { return args[2]; }
  Value mask() const { return args[op == Op::Gather || op == Op::Scatter ? 3 : calls_routine(op) ? 1 : 2]; }
  Value stored() const { return args[op == Op::Store || op == Op::Atomic || op == Op::Set ? 1 : 3]; }
  Value comparand() const { return args[op == Op::Atomic ? 2 : 4]; }
  std::span<const Value> scattered() const { return args.subspan(4); }
  // Of a step, an image op, `load`, `store` and `atomic`. The last two have stored() too, as `set` has.
  Value ref() const { return args[0]; }
  Value index() const { return args[1]; }
  Value sampler() const { return args[1]; }
  // Of `get` and `set`:
  Value local() const { return args[0]; }
  // Of a routine's call, which has a mask() too:
  Value routine() const { return args[0]; }
  std::span<const Value> arguments() const { return args.subspan(2); }
};

struct RegionInfo {
  Value owner;
  Region parent;
  u32 depth = 0;
  u32 loop_depth = 0;
  ValueRange params;
  Value first, last;
};

class Function {
 public:
  static constexpr Value kBlock{0};
  static constexpr Region kBody{0};

  std::string name;
  std::vector<Type> result_types;
  OpSet lowered;  ///< Ops that have been lowered away and may not come back.

  const Inst& operator[](Value value) const { return insts_[value]; }
  const RegionInfo& operator[](Region region) const { return regions_[region]; }
  u32 size() const { return insts_.size(); }
  u32 region_count() const { return regions_.size(); }
  /// Every value, operands before users.
  ValueRange values() const { return insts_.ids(); }
  ValueRange params() const { return regions_[kBody].params; }
  ValueRange params(Value loop) const { return regions_[insts_[loop].body()].params; }
  /// What the operands of `value` become: the params that a loop or `repeat` feeds, or the results that an `exit`
  /// does. Empty for a return, and for any other op.
  ValueRange receivers(Value value) const;
  Type type(Value value) const { return insts_[value].type; }

  std::optional<u64> constant(Value value) const {
    return insts_[value].op == Op::Const ? std::optional(insts_[value].imm) : std::nullopt;
  }
  bool is_constant(Value value, u64 bits) const { return insts_[value].op == Op::Const && insts_[value].imm == bits; }
  /// Whether `is_wanted(inst)` holds of any value.
  template <class Predicate>
  bool contains(Predicate is_wanted) const {
    for (const Inst& inst : insts_)
      if (is_wanted(inst)) return true;
    return false;
  }
  /// Whether `inner` is `outer` or lies within it.
  bool encloses(Region outer, Region inner) const;
  /// The type by which an op is lowered, beside its result's: its first operand's, or Void.
  Type source_type(std::span<const Value> args) const { return args.empty() ? Type::Void : type(args[0]); }

  /// A region's instructions in order: no params, results or constants.
  struct Instructions {
    const Function* function;
    Value at;
    Value operator*() const { return at; }
    void operator++() { at = (*function)[at].next; }
    bool operator!=(const Instructions& other) const { return at != other.at; }
    Instructions begin() const { return *this; }
    Instructions end() const { return {function, Value()}; }
  };
  Instructions instructions(Region region) const { return {this, regions_[region].first}; }

 private:
  friend class Builder;

  Table<Value, Inst> insts_;
  Table<Region, RegionInfo> regions_;
  // Operands never move, so a span of them outlives the growth of `insts_`. Copies of a function share them.
  std::vector<std::shared_ptr<Value[]>> arena_;
  std::span<Value> unused_;
};

}  // namespace weft::ir

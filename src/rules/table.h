// Rules as the rule compiler leaves them: flat arrays with no pointers in them.
//
// A bottom-up tree automaton finds the rules whose pattern fits an op. Each value has a shape, which stands
// for the set of sub-patterns that it fits; an op's state is a table look-up on its operands' shapes, and
// gives its own shape and its candidates. No other rule is looked at.
#pragma once

#include "ir/evaluate.h"
#include "rules/facts.h"

namespace weft::rules {

inline constexpr u32 kMaxNodes = 96;
inline constexpr u32 kMaxTypeVariables = 16;

/// A type for each of a rule's type variables, in four bits.
using Typing = u64;

constexpr ir::Type type_at(Typing typing, u32 variable) { return static_cast<ir::Type>(typing >> 4 * variable & 15); }
constexpr Typing typing_of(u32 variable, ir::Type type) { return static_cast<Typing>(type) << 4 * variable; }

enum class Fact : u8 {
  MaybeOnes,
  KnownOnes,
  Umin,
  Umax,
  Imin,
  Imax,
  // In the order of FloatTrait's bits.
  NeverNan,
  NeverInfinite,
  NeverFractional,
  NeverNegative,
  NeverMinusZero,
};

constexpr bool is_trait(Fact fact) { return fact >= Fact::NeverNan; }
constexpr u8 trait_of(Fact fact) { return 1 << (static_cast<u32>(fact) - static_cast<u32>(Fact::NeverNan)); }

enum class Kind : u8 {
  Variable,
  Op,
  Fact,      ///< Of the node that is its operand.
  Width,     ///< Of the type variable in `code`.
  WideUdiv,  ///< Its first operand times 2^width, over its second; the low half of that.
  // Literals.
  Integer,
  Real,  ///< `literal` holds a double.
  IntMin,
  IntMax,
};

enum NodeFlag : u8 {
  kIsConstant = 1 << 0,   ///< Known when the rule fires.
  kIsUsedOnce = 1 << 1,   ///< The pattern asks that nothing else uses it.
  kIsCondition = 1 << 2,  ///< Must be true.
  kIsMade = 1 << 3,       ///< Becomes a new value when the rule fires.
};

/// A rule is a list of nodes, operands first: the pattern up to its root, the conditions, then the result.
struct Node {
  Kind kind = Kind::Variable;
  u8 code = 0;  ///< The op or fact.
  u8 type = 0;  ///< A type variable.
  u8 flags = 0;
  std::array<u8, 4> args{};
  u64 literal = 0;

  ir::Op op() const { return static_cast<ir::Op>(code); }
  Fact fact() const { return static_cast<Fact>(code); }
  /// The first operand, or what a fact is about.
  u8 operand() const { return args.front(); }
  u8 left() const { return args[0]; }
  u8 right() const { return args[1]; }
  bool is(NodeFlag flag) const { return (flags & flag) != 0; }
  bool is_literal() const { return kind >= Kind::Integer; }
  u32 arity() const {
    if (kind == Kind::Op) return static_cast<u32>(ir::info(op()).operands().size());
    return kind == Kind::WideUdiv ? 2 : kind == Kind::Fact;
  }
};

u64 literal_bits(const Node& literal, ir::Type type);
u64 read_fact(const Facts& facts, Fact fact, ir::Type type);
u64 wide_udiv(ir::Type type, u64 high, u64 divisor);

/// The bits of a node that is neither a variable nor a fact, given those of the nodes before it.
inline u64 compute(std::span<const Node> nodes, const Node& node, Typing typing, const u64* bits) {
  const ir::Type type = type_at(typing, node.type);
  const auto& [a, b, c, d] = node.args;
  if (node.kind == Kind::Op)
    return ir::evaluate(node.op(), type_at(typing, nodes[a].type), type, {bits[a], bits[b], bits[c], bits[d]});
  if (node.is_literal()) return literal_bits(node, type);
  return node.kind == Kind::Width ? ir::bit_width(type_at(typing, node.code)) : wide_udiv(type, bits[a], bits[b]);
}

struct RuleRow {
  u32 first_node, first_typing, text_begin, text_end;
  u16 typing_count;
  u8 root, conditions_end, result, node_count;
  u8 liberties;
};

/// Where a rule may fire.
enum Scope : u8 {
  kInMain = 1 << 0,
  kInLate = 1 << 1,
  kOnGpus = 1 << 2,
};

/// Fetches one operand of a pattern node that has been found.
struct Step {
  static constexpr u8 kIsSame = 1;  ///< As when the node was first found.
  static constexpr u8 kIsUsedOnce = 2;

  u8 parent, operand, node, test;

  bool operator==(const Step&) const = default;
};

/// A rule with one order chosen for each commutative op.
struct Candidate {
  u16 rule;
  u16 first_step;
  u8 step_count;
  u8 scope;
  u8 root_liberties;  ///< Those that the root itself must have.
};

struct State {
  u16 shape;
  u16 candidate_count;
  u32 first_candidate;  ///< In RuleTable::candidate_lists.
};

/// An op's transitions are a dense array with an axis for each operand. A filter maps a shape to a place on one.
struct Transitions {
  u32 first;
  std::array<u16, 4> filters;
  std::array<u8, 4> extents;
};

struct LiteralShape {
  u64 bits;
  ir::Type type;
  u16 shape;
};

inline constexpr u16 kOpaqueShape = 0;
inline constexpr u16 kConstantShape = 1;  ///< A constant that no literal equals.

struct RuleTable {
  std::span<const RuleRow> rules;
  std::span<const Node> nodes;
  std::span<const Typing> typings;
  std::span<const char> text;

  std::span<const Step> steps;
  std::span<const Candidate> candidates;
  std::span<const u16> candidate_lists;
  std::span<const State> states;
  std::span<const Transitions> ops;
  std::span<const u16> transitions;
  std::span<const u8> filters;             ///< By shape, then filter.
  std::span<const LiteralShape> literals;  ///< Sorted by bits, then type.
  u32 filter_count;
};

}  // namespace weft::rules

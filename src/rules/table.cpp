#include "rules/table.h"

#include <bit>

#include "rules/matcher.h"

namespace weft::rules {

u32 rule_count(const RuleTable& table) { return static_cast<u32>(table.rules.size()); }

std::string_view rule_text(u32 rule, const RuleTable& table) {
  const RuleRow& row = table.rules[rule];
  return {table.text.data() + row.text_begin, row.text_end - row.text_begin};
}

u64 literal_bits(const Node& literal, ir::Type type) {
  switch (literal.kind) {
    case Kind::Real: return ir::float_bits(type, std::bit_cast<double>(literal.literal));
    case Kind::IntMin: return ir::sign_bit(type);
    case Kind::IntMax: return ir::sign_bit(type) - 1;
    default: return literal.literal & ir::all_ones(type);
  }
}

u64 read_fact(const Facts& facts, Fact fact, ir::Type type) {
  switch (fact) {
    case Fact::MaybeOnes: return facts.maybe_ones;
    case Fact::KnownOnes: return facts.known_ones;
    case Fact::Umin: return facts.umin;
    case Fact::Umax: return facts.umax;
    case Fact::Imin: return static_cast<u64>(facts.imin) & ir::all_ones(type);
    case Fact::Imax: return static_cast<u64>(facts.imax) & ir::all_ones(type);
    default: return (facts.traits & trait_of(fact)) != 0;
  }
}

u64 wide_udiv(ir::Type type, u64 high, u64 divisor) {
  __extension__ using Wide = unsigned __int128;
  return (divisor == 0 ? ~u64{0} : static_cast<u64>((Wide{high} << ir::bit_width(type)) / divisor)) &
         ir::all_ones(type);
}

}  // namespace weft::rules

// Choosing operands, and the statements that only compute.
#include "generator.h"

namespace weft::test {
namespace {

using ir::Op;
using ir::Type;

/// Each typing of each op, with the cheap ops that shaders are mostly made of several times over.
const std::vector<std::vector<TypedOp>>& op_menu() {
  static const std::vector<std::vector<TypedOp>> menu = [] {
    std::vector<std::vector<TypedOp>> typings;
    for (const Op op : alu_ops()) {
      const bool is_common = op == Op::Bcsel || has(op, ir::kAssociative) || (op >= Op::Fadd && op <= Op::Ffma) ||
                             (op >= Op::Ishl && op <= Op::Ushr) || (op >= Op::I2i && op <= Op::Bitcast);
      typings.insert(typings.end(), has(op, ir::kExpanded) ? 1 : is_common ? 12 : 4, typings_of(op));
    }
    return typings;
  }();
  return menu;
}

bool is_plain(Type type) { return type == Type::Bool || bit_width(type) == 32; }

}  // namespace

Type Generator::random_type() {
  const bool is_any = random_.one_in(2) && recipe_.has_every_type;
  const Type any = random_.pick(kNumberTypes);
  const Type plain = random_.pick(std::array{Type::I32, Type::I32, Type::I32, Type::F32, Type::Bool});
  return is_any ? any : plain;
}

// The candidate whose tag hashes highest, so that cutting any other leaves the choice alone.
const Generator::Known* Generator::choose(Type type, bool wants_uniform, bool wants_index) {
  const u64 salt = random_.bits();
  u32 candidates = random_.one_in(2) ? 3 : ~0U;
  const Known* best = nullptr;
  for (auto known = scope_.known.rbegin(); known != scope_.known.rend() && candidates > 0; ++known) {
    if (b.type(known->value) != type || (wants_uniform && !known->is_uniform) || (wants_index && known->most > ~0U))
      continue;
    --candidates;
    if (best == nullptr || Random(known->tag ^ salt).bits() > Random(best->tag ^ salt).bits()) best = &*known;
  }
  return best;
}

Generator::Known Generator::pick(Type type, bool wants_uniform) {
  const Known* known = choose(type, wants_uniform, false);
  const Random after(random_.bits());
  const Known picked = known != nullptr && !random_.one_in(4) ? *known : fresh(type, wants_uniform);
  random_ = after;
  return picked;
}

Generator::Known Generator::pick_index(bool wants_uniform) {
  const Known* known = choose(Type::I32, wants_uniform, !random_.one_in(4));
  const Random after(random_.bits());
  const Known picked = known != nullptr && !random_.one_in(4) ? *known : random_id(wants_uniform);
  random_ = after;
  return picked;
}

Generator::Known Generator::random_id(bool wants_uniform) {
  const u32 axis = random_.one_in(2) ? 0 : random_.below(3);
  const u32 size = recipe_.local_size[axis], groups = recipe_.setting.groups[axis];
  switch (random_.below(wants_uniform ? 3 : 12)) {
    case 0: return {id(Op::GroupId, axis), true, groups - 1};
    case 1: return {id(Op::GroupCount, axis), true, groups};
    case 2: return {with(Op::Iand, load(array_for(Use::Input, Type::I32), b.word(axis)), 7), true, 7};
    case 3: return {id(random_.one_in(2) ? Op::SubgroupId : Op::SubgroupLane), false, invocations() - 1};
    case 4:
    case 5: return {id(Op::LocalId, axis), false, size - 1};
    case 6:
    case 7:
    case 8: return {id(Op::GlobalId, axis), false, size * groups - 1};
    default: return {id(Op::LocalIndex), false, invocations() - 1};
  }
}

Generator::Known Generator::fresh(Type type, bool wants_uniform) {
  if (type == Type::Bool) {
    const Known word = fresh(Type::I32, wants_uniform);
    return {with(Op::Ine, with(Op::Iand, word.value, 1 << random_.below(4)), 0), word.is_uniform};
  }
  if (random_.one_in(3)) {
    const u64 small = is_float(type) ? float_bits(type, random_.below(9) / 2.0 - 1) : random_.below(9);
    return {b.constant(type, random_.one_in(2) ? small : random_.pick(edge_values(type))), true};
  }
  const bool is_uniform = wants_uniform || random_.one_in(3);
  const Value index = affine(id(is_uniform ? Op::GroupId : Op::GlobalId), 1, random_.below(64));
  return {load(array_for(Use::Input, type), index), is_uniform};
}

Generator::Known Generator::condition(bool wants_uniform) {
  switch (random_.below(4)) {
    case 0: return pick(Type::Bool, wants_uniform);
    case 1: {
      const Known index = pick_index(wants_uniform), limit = pick_index(true);
      const Value constant = b.word(random_.bits() % (std::min<u64>(index.most, 64) + 2));
      const Value other = random_.one_in(3) ? limit.value : constant;
      const Op op = random_.pick(std::array{Op::Ult, Op::Ult, Op::Uge, Op::Ilt, Op::Ige, Op::Ieq, Op::Ine});
      return {b.alu(op, {index.value, other}), index.is_uniform && limit.is_uniform};
    }
    default: {
      const Known word = pick(Type::I32, wants_uniform);
      const Op op = random_.one_in(2) ? Op::Ieq : Op::Ine;
      return {with(op, with(Op::Iand, word.value, 1 + random_.below(6)), 0), word.is_uniform};
    }
  }
}

// Engines may differ in which NaN they give, so its bits must not get out.
Generator::Value Generator::without_nan(Value x) {
  return is_float(b.type(x)) ? b.alu(Op::Bcsel, {b.alu(Op::Feq, {x, x}), x, b.real(b.type(x), 7)}) : x;
}

void Generator::observe(Value value) {
  const Type type = b.type(value);
  if (type == Type::Bool) value = b.alu(Op::B2i, Type::I32, {value});
  if (is_float(type)) value = b.alu(Op::Bitcast, ir::int_type(bit_width(type)), {without_nan(value)});
  if (bit_width(type) == 64) value = b.alu(Op::Ixor, {b.alu(Op::Unpack64X, {value}), b.alu(Op::Unpack64Y, {value})});
  if (b.type(value) != Type::I32) value = b.alu(Op::U2u, Type::I32, {value});
  b.set(scope_.checksum, b.alu(Op::Iadd, {affine(b.get(scope_.checksum), 31, 0), value}));
}

void Generator::define(Known known) {
  known.tag = random_.bits();
  const u32 fate = random_.below(5);
  if (fate < 2) observe(known.value);
  known.is_seen_late = fate == 2;
  scope_.known.push_back(known);
}

void Generator::make_portable(Op op, Type result, Values& args) {
  const Type type = b.type(args[0]);
  const u32 width = bit_width(type);
  if (op == Op::F2i || op == Op::F2u) {
    const double limit = type == Type::F16 ? 127 : static_cast<double>(sign_bit(result)) / 2;
    args[0] = b.alu(Op::Fmax, {without_nan(args[0]), b.real(type, op == Op::F2i ? -limit : 0)});
    args[0] = b.alu(Op::Fmin, {args[0], b.real(type, limit)});
  } else if (op >= Op::Idiv && op <= Op::Umod) {
    if (op == Op::Irem || op == Op::Imod) args[0] = with(Op::Iand, args[0], sign_bit(type) - 1);
    args[1] = with(Op::Imax, args[1], 1);
  } else if (args.size() == 2) {
    args[1] = with(Op::Iand, args[1], width - 1);
  } else {
    Value &offset = args[args.size() - 2], &count = args.back();
    offset = with(Op::Iand, offset, width - 1);
    count = b.alu(Op::Umin, {count, b.alu(Op::Isub, {b.word(width), offset})});
  }
}

void Generator::add_alu() {
  const std::vector<TypedOp>& typings = random_.pick(op_menu());
  const auto has_plain_types = [](const TypedOp& typed) {
    return is_plain(typed.result) && is_plain(typed.operands[0]);
  };
  const TypedOp* typed = &random_.pick(typings);
  for (u32 tries = recipe_.has_every_type ? 1 : 50; tries > 0 && !has_plain_types(*typed); --tries)
    typed = &random_.pick(typings);
  if (!recipe_.has_every_type && !has_plain_types(*typed)) return;

  const bool wants_uniform = random_.one_in(5);
  Known result{.is_uniform = true};
  Values args;
  for (const Type type : typed->operands) {
    const Known arg = pick(type, wants_uniform);
    result.is_uniform &= arg.is_uniform;
    args.push_back(arg.value);
  }
  const Op op = typed->op;
  if (op == Op::Bitcast || op == Op::Unpack64X || op == Op::Unpack64Y || op == Op::PackHalf)
    args[0] = without_nan(args[0]);
  if (recipe_.setting.is_portable && has(op, ir::kUndefinedOnGpus)) make_portable(op, typed->result, args);
  result.value = b.alu(op, typed->result, args);
  define(result);
}

// The arithmetic that addresses are made of.
void Generator::add_index() {
  const Known x = pick_index(), y = pick_index(random_.one_in(2));
  const u32 small = 1 + random_.below(5), shift = 1 + random_.below(4);
  const auto derive = [&](Value value, u64 most) { define({value, x.is_uniform, x.most > ~0U ? x.most : most}); };
  const auto combine = [&](Value value, u64 most) {
    define({value, x.is_uniform && y.is_uniform, (x.most | y.most) > ~0U ? ~u64{0} : most});
  };
  switch (random_.below(12)) {
    case 0: return derive(affine(x.value, small, shift), x.most * small + shift);
    case 1: return derive(b.alu(Op::Ishl, {x.value, b.word(shift)}), x.most << shift);
    case 2: return derive(b.alu(Op::Ushr, {x.value, b.word(shift)}), x.most >> shift);
    case 3: return derive(with(Op::Iand, x.value, random_.one_in(2) ? (2 << shift) - 1 : -(1 << shift)), x.most);
    case 4: return derive(with(random_.one_in(2) ? Op::Udiv : Op::Umod, x.value, small * shift), x.most);
    case 5: return derive(with(random_.one_in(2) ? Op::Ixor : Op::Ior, x.value, small), x.most | 7);
    case 6: return derive(b.alu(Op::Isub, {b.word(x.most), x.value}), x.most);
    case 7: return derive(affine(x.value, 1, (random_.one_in(2) ? 0 : 1U << 31) - small * shift), ~0U);  // wraps
    case 8: return combine(b.alu(Op::Imul, {x.value, y.value}), x.most * y.most);
    case 9:
      return combine(b.alu(random_.one_in(2) ? Op::Umin : Op::Imax, {x.value, y.value}), std::max(x.most, y.most));
    default: return combine(b.alu(Op::Iadd, {x.value, y.value}), x.most + y.most);
  }
}

void Generator::add_local() {
  const u32 action = scope_.locals.empty() ? 0 : random_.below(5);
  if (action == 0) return scope_.locals.push_back(b.local(pick(random_type()).value));
  const Value local = random_.pick(scope_.locals);
  if (action < 3) return b.set(local, pick(b.type(local)).value);
  define({b.get(local)});
}

void Generator::add_subgroup_op() {
  const Type type = random_type();
  const Value x = pick(type).value, vote = condition(false).value;
  const u32 size = recipe_.setting.subgroup_size;
  const auto on = [&](Op op, Type result, Value arg, u64 imm = 0) { define({b.emit(op, result, {arg}, imm)}); };
  switch (random_.below(9)) {
    case 0: return on(Op::Ballot, Type::I32, vote, random_.one_in(4));
    case 1: return on(Op::ReadFirst, type, x);
    case 2: return on(random_.one_in(2) ? Op::VoteAny : Op::VoteAll, Type::Bool, vote);
    case 3:
      return random_.one_in(2) ? on(Op::VoteEqual, Type::Bool, without_nan(x))
                               : define({b.emit(Op::Elect, Type::Bool)});
    case 4:
    case 5: return define({shuffle_or_own(x, with(Op::Iand, pick_index().value, size - 1))});
    default: {
      const Op op = random_.pick(std::array{Op::Reduce, Op::Reduce, Op::InclusiveScan, Op::ExclusiveScan});
      ir::Reduction reduction{random_.pick(reductions_on(type))};
      if (op == Op::Reduce && random_.one_in(3)) reduction.cluster = std::min(1U << random_.below(6), size);
      return on(op, type, x, ir::to_imm(reduction));
    }
  }
}

// Many values that stay live to the end of the region.
void Generator::add_pressure() {
  const bool wants_uniform = random_.one_in(3);
  for (u32 count = 6 + random_.below(14); count > 0; --count) {
    const Type type = random_type();
    const Known x = pick(type, wants_uniform), y = fresh(type, wants_uniform);
    const Value value = b.alu(is_float(type) ? Op::Fadd : Op::Ixor, {x.value, y.value});
    scope_.known.push_back({value, x.is_uniform && y.is_uniform, ~u64{0}, random_.bits(), true});
  }
}

}  // namespace weft::test

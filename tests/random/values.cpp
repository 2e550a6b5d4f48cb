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
    if (b.type(known->value) != type || (wants_uniform && !known->is_uniform) || (wants_index && !known->is_index))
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
  const Op source = !is_uniform ? Op::GlobalId : recipe_.coupling == Coupling::Seamless ? Op::GroupCount : Op::GroupId;
  return {read(memory_for(Use::Input, type), affine(id(source), 1, random_.below(64))), is_uniform};
}

// Engines may differ in which NaN they give, so its bits must not get out.
Generator::Value Generator::without_nan(Value x) {
  return is_float(b.type(x)) ? b.alu(Op::Bcsel, {b.alu(Op::Feq, {x, x}), x, b.real(b.type(x), 7)}) : x;
}

Generator::Value Generator::as_word(Value value) {
  const Type type = b.type(value);
  if (type == Type::Bool) value = b.alu(Op::B2i, Type::I32, {value});
  if (is_float(type)) value = b.alu(Op::Bitcast, ir::int_type(bit_width(type)), {without_nan(value)});
  if (bit_width(type) == 64) value = b.alu(Op::Ixor, {b.alu(Op::Unpack64X, {value}), b.alu(Op::Unpack64Y, {value})});
  return b.type(value) == Type::I32 ? value : b.alu(Op::U2u, Type::I32, {value});
}

void Generator::observe(Value value) {
  b.set(scope_.checksum, b.alu(Op::Iadd, {affine(b.get(scope_.checksum), 31, 0), as_word(value)}));
}

void Generator::define(Known known) {
  known.tag = random_.bits();
  const u32 fate = random_.below(7);
  if (fate < 3) observe(known.value);
  known.is_seen_late = fate >= 5;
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

// A few ops that instruction selection makes one of.
void Generator::add_idiom() {
  const bool wants_uniform = random_.one_in(4), is_wide = random_.one_in(3) && recipe_.has_every_type;
  const Type real = is_wide ? Type::F64 : Type::F32, integer = is_wide ? Type::I64 : Type::I32;
  const u32 way = random_.below(8);
  const Value x = pick(way < 2 ? real : Type::I32, wants_uniform).value, y = pick(b.type(x), wants_uniform).value;
  const auto perhaps = [&](Op op, Value value) { return random_.one_in(2) ? b.alu(op, {value}) : value; };
  const auto flag = [&] { return b.alu(Op::B2i, integer, {condition(wants_uniform)}); };
  const auto widened = [&](Value word) {
    return is_wide ? b.alu(random_.one_in(3) ? Op::I2i : Op::U2u, integer, {word}) : word;
  };
  const auto make = [&] {
    switch (way) {
      case 0: return b.alu(Op::Bcsel, {random_.one_in(2) ? b.alu(Op::Flt, {x, y}) : b.alu(Op::Flt, {y, x}), x, y});
      case 1:
        return b.alu(Op::Ffma,
                     {perhaps(Op::Fneg, x), perhaps(Op::Fneg, y), perhaps(Op::Fneg, pick(real, wants_uniform).value)});
      case 2: return b.alu(Op::Iadd, {widened(x), flag()});
      case 3: return b.alu(Op::Iand, {widened(x), b.alu(Op::Ineg, {flag()})});
      case 4: return b.alu(Op::Iand, {widened(x), b.alu(Op::Inot, {widened(y)})});
      case 5: return b.alu(Op::Imul, {widened(x), widened(y)});
      case 6: return b.alu(Op::UnpackHalf, {random_.one_in(2) ? with(Op::Ushr, x, 16) : with(Op::Iand, x, 0xffff)});
      default: return b.alu(Op::UmulHigh, {x, b.alu(Op::ImulHigh, {x, y})});
    }
  };
  define({make(), wants_uniform});
}

void Generator::add_local() {
  const u32 action = scope_.locals.empty() ? 0 : random_.below(5);
  if (action == 0) return scope_.locals.push_back(b.local(pick(random_type()).value));
  const Value local = random_.pick(scope_.locals);
  if (action < 3) return b.set(local, pick(b.type(local)).value);
  define({b.get(local)});
}

void Generator::add_subgroup_op() {
  if (recipe_.coupling <= Coupling::None) return;
  const Type type = random_type();
  const Value x = pick(type).value, vote = condition(false);
  const u32 size = recipe_.setting.subgroup_size;
  const auto on = [&](Op op, Type result, Value arg, u64 imm = 0) { define({b.emit(op, result, {arg}, imm)}); };
  switch (random_.below(9)) {
    case 0: return on(Op::Ballot, Type::I32, vote, random_.one_in(4));
    case 1: return on(Op::ReadFirst, type, x);
    case 2: return on(random_.one_in(2) ? Op::VoteAny : Op::VoteAll, Type::Bool, vote);
    case 3:
      return random_.one_in(2) ? on(Op::VoteEqual, Type::Bool, without_nan(x))
                               : define({b.emit(Op::Elect, Type::Bool)});
    case 4: return define({shuffle_or_own(x, with(Op::Iand, pick_index(random_.one_in(3)).value, size - 1))});
    case 5: {
      const Op move = random_.pick(std::array{Op::Ixor, Op::Iadd, Op::Ior, Op::Iand});
      return define(
          {shuffle_or_own(x, with(Op::Iand, with(move, id(Op::SubgroupLane), random_.below(size)), size - 1))});
    }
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
    scope_.known.push_back(
        {.value = value, .is_uniform = x.is_uniform && y.is_uniform, .tag = random_.bits(), .is_seen_late = true});
  }
}

}  // namespace weft::test

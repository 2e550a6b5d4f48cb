// Ids, the arithmetic that addresses are made of, and the conditions that bound them.
#include "generator.h"

namespace weft::test {

using ir::Op;

Generator::Known Generator::bounded(Value value, bool is_uniform, u64 most) {
  return {value, is_uniform, true, std::min<u64>(most, ~0U)};
}

Generator::Known Generator::pick_index(bool wants_uniform) {
  const Known* known = choose(Type::I32, wants_uniform, !random_.one_in(5));
  const Random after(random_.bits());
  const Known picked = known != nullptr && !random_.one_in(4) ? *known : random_id(wants_uniform);
  random_ = after;
  return picked;
}

Generator::Known Generator::random_id(bool wants_uniform) {
  const u32 axis = random_.one_in(2) ? 0 : random_.below(3);
  const u32 size = recipe_.local_size[axis], groups = recipe_.setting.groups[axis];
  const u32 way = random_.below(wants_uniform ? 6 : 20);
  if (way == 0 && axis == 2) return bounded(id(random_.one_in(2) ? Op::SubgroupSize : Op::SubgroupCount), true, 64);
  if (way == 0) return bounded(id(Op::GroupCount, axis), true, groups);
  if (way == 1 || way == 6) return fresh(Type::I32, way == 1);
  if (way == 2) return bounded(with(Op::Iand, fresh(Type::I32, true).value, 7), true, 7);
  if (way == 3 || (way < 6 && recipe_.coupling == Coupling::Seamless)) return number(random_.below(2 * size + 2));
  if (way < 6) return bounded(id(Op::GroupId, axis), true, groups - 1);
  if (way < 12 || recipe_.coupling == Coupling::Seamless)
    return bounded(id(Op::GlobalId, axis), false, size * groups - 1);
  if (way < 15) return bounded(id(Op::LocalId, axis), false, size - 1);
  if (way == 15) return bounded(id(random_.one_in(2) ? Op::SubgroupId : Op::SubgroupLane), false, invocations() - 1);
  return bounded(id(Op::LocalIndex), false, invocations() - 1);
}

/// A number that the compiler cannot see.
Generator::Value Generator::opaque(u32 number) {
  const u32 low = number % kPushLength;
  return affine(read(memory_for(Use::Push, Type::I32), b.word(low)), 1, number - low);
}

/// As a literal, a push constant or a specialisation constant.
Generator::Known Generator::number(u32 value) {
  const u32 way = random_.below(8);
  if (way != 0) return bounded(way < 4 ? opaque(value) : b.word(value), true, value);
  const ir::SpecId spec =
      module.spec_values.add({.op = Op::Spec, .bits = value, .constant_id = module.spec_values.size()});
  return bounded(b.emit(Op::Spec, Type::I32, {}, spec.index), true, value);
}

Generator::Value Generator::varying_zero() { return b.alu(Op::Iand, {id(Op::GlobalId), opaque(0)}); }

/// The same number, in a form that hides some of its shape.
Generator::Value Generator::disguised(const Known& index) {
  switch (random_.below(6)) {
    case 0: return plus(index.value, opaque(0));
    case 1: return b.alu(Op::Imul, {index.value, opaque(1)});
    case 2: return b.alu(Op::Ixor, {index.value, varying_zero()});
    case 3: return b.alu(Op::Umax, {index.value, opaque(0)});
    default: return b.alu(Op::Umin, {index.value, opaque(index.most)});
  }
}

Generator::Known Generator::index_below(const Known& index, u32 length) {
  const u32 way = random_.below(5);
  const auto below = [&](Value value) { return bounded(value, index.is_uniform, length - 1); };
  if (index.most < length) return index;
  if (way == 0) return below(b.alu(Op::Umin, {index.value, number(length - 1).value}));
  if (way == 1) return below(with(Op::Imin, with(Op::Imax, index.value, 0), length - 1));
  if (way == 2) return below(with(Op::Iand, index.value, std::bit_floor(length) - 1));
  return below(b.alu(Op::Umod, {index.value, number(length).value}));
}

// Mostly against a bound that falls among the index's values, and often at the edge of a vector.
Generator::Test Generator::comparison(bool wants_uniform) {
  const Known index = pick_index(wants_uniform);
  const u32 inside = random_.below(std::min<u64>(index.most, 200) + 2), way = random_.below(8);
  const Known limit = way == 0   ? pick_index(wants_uniform)
                      : way == 1 ? pick_index(true)
                      : way == 2 ? number(index.most - inside % 10)
                      : way == 3 ? number(inside & -8)
                                 : number(inside);
  const Op op = random_.pick(std::array{Op::Ult, Op::Ult, Op::Uge, Op::Uge, Op::Ilt, Op::Ige, Op::Ieq, Op::Ine});
  const bool is_swapped = random_.one_in(4), is_equality = op == Op::Ieq || op == Op::Ine;
  Test made{{is_swapped ? b.alu(op, {limit.value, index.value}) : b.alu(op, {index.value, limit.value}),
             index.is_uniform && limit.is_uniform}};
  if ((op == Op::Ilt || op == Op::Ige) && index.most >> 31 != 0) return made;
  const bool is_strict = !is_swapped && !is_equality && limit.most != 0;
  made.bounded = bounded(index.value, index.is_uniform, std::min(index.most, limit.most - (is_strict ? 1 : 0)));
  made.when = is_equality ? op == Op::Ieq : (op == Op::Ult || op == Op::Ilt) != is_swapped;
  return made;
}

Generator::Test Generator::test(bool wants_uniform) {
  const u32 way = random_.below(10);
  Test made;
  if (way < 2) {
    made.condition = pick(Type::Bool, wants_uniform);
  } else if (way < 4) {
    made.condition = pick(Type::I32, wants_uniform);
    const Value bits = with(Op::Iand, made.condition.value, 1 + random_.below(6));
    made.condition.value = with(way == 2 ? Op::Ieq : Op::Ine, bits, 0);
  } else {
    made = comparison(wants_uniform);
  }
  Known& whole = made.condition;
  if (random_.one_in(5)) {
    const Known other = comparison(wants_uniform).condition;
    whole = {b.alu(made.when ? Op::Iand : Op::Ior, {whole.value, other.value}), whole.is_uniform && other.is_uniform};
  }
  if (random_.one_in(8)) {
    whole.value = b.alu(Op::Inot, {whole.value});
    made.when = !made.when;
  }
  if (random_.one_in(3) && recipe_.hides_uniformity)
    whole.value = b.alu(Op::Ior, {whole.value, with(Op::Ine, varying_zero(), 0)});
  return made;
}

void Generator::learn(const Test& test, bool outcome) {
  if (!test.bounded || test.when != outcome) return;
  scope_.known.push_back(*test.bounded);
  scope_.known.back().tag = random_.bits();
}

void Generator::add_index() {
  const Known x = pick_index(), y = pick_index(!random_.one_in(3));
  const u32 small = 1 + random_.below(5), shift = 1 + random_.below(5);
  const auto derive = [&](Value value, u64 most) { define(bounded(value, x.is_uniform, most)); };
  const auto combine = [&](Op op, u64 most) {
    define(bounded(b.alu(op, {x.value, y.value}), x.is_uniform && y.is_uniform, most));
  };
  const u32 way = random_.below(22);
  switch (way) {
    case 0: return derive(affine(x.value, small, shift), x.most * small + shift);
    case 1: return derive(with(Op::Ishl, x.value, shift), x.most << shift);
    case 2: return derive(with(Op::Ushr, x.value, shift), x.most >> shift);
    case 3: return derive(with(Op::Ishr, x.value, shift), x.most >> 31 == 0 ? x.most >> shift : ~0U);
    case 4: return derive(with(Op::Iand, x.value, (1 << shift) - 1), std::min<u64>(x.most, (1 << shift) - 1));
    case 5: return derive(with(Op::Iand, x.value, random_.one_in(2) ? -(1 << shift) : small << shift), x.most);
    case 6: return derive(b.alu(Op::Udiv, {x.value, number(small << shift >> 1).value}), x.most);
    case 7: return derive(b.alu(Op::Umod, {x.value, number(small << shift >> 1).value}), (small << shift >> 1) - 1);
    case 8:
    case 9: return derive(with(way == 8 ? Op::Ixor : Op::Ior, x.value, random_.below(2 << shift)), x.most | 63);
    case 10: return derive(b.alu(Op::Isub, {b.word(x.most), x.value}), x.most);
    case 11: return derive(affine(x.value, 1, (random_.one_in(2) ? 0 : 1U << 31) - small * shift), ~0U);  // wraps
    case 12: return derive(disguised(x), x.most);
    case 13: return combine(Op::Imul, x.most * y.most);
    case 14: return combine(random_.pick(std::array{Op::Umin, Op::Imin, Op::Imax}), std::max(x.most, y.most));
    case 15: return combine(random_.pick(std::array{Op::Isub, Op::Ixor, Op::Iand, Op::Ior}), ~0U);
    case 16: {
      const Known choice = test(random_.one_in(2)).condition;
      return define(bounded(b.alu(Op::Bcsel, {choice.value, x.value, y.value}),
                            choice.is_uniform && x.is_uniform && y.is_uniform, std::max(x.most, y.most)));
    }
    case 17:  // a row and a column
      return define(bounded(plus(affine(y.value, small << shift, 0), x.value), x.is_uniform && y.is_uniform,
                            y.most * (small << shift) + x.most));
    case 18: return derive(b.alu(random_.one_in(2) ? Op::Ineg : Op::Inot, {x.value}), ~0U);
    case 19: return derive(affine(x.value, small << (22 + shift), 0), ~0U);  // so far apart that offsets wrap
    default: return combine(Op::Iadd, x.most + y.most);
  }
}

}  // namespace weft::test

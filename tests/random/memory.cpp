// The statements that reach memory.
#include <algorithm>

#include "generator.h"

namespace weft::test {
namespace {

using ir::AtomicKind;

constexpr AtomicKind kOrderFree[] = {AtomicKind::Add,  AtomicKind::Min, AtomicKind::Max, AtomicKind::Umin,
                                     AtomicKind::Umax, AtomicKind::And, AtomicKind::Or,  AtomicKind::Xor};

bool has_statement(const std::vector<Statement>& statements, Statement::Kind kind) {
  return std::any_of(statements.begin(), statements.end(), [&](const Statement& statement) {
    return statement.kind == kind || has_statement(statement.bodies[0], kind) ||
           has_statement(statement.bodies[1], kind);
  });
}

}  // namespace

u32 Generator::invocations() const { return module.invocation_count(); }

Array Generator::array_for(Use use, Type type, u32 variant) {
  Array& made = arrays_[{use, type, variant}];
  if (made.variable) return made;
  switch (use) {
    case Use::OwnShared: return made = array(ir::Storage::Shared, type, kOwnLength * invocations());
    case Use::OwnPrivate: return made = array(ir::Storage::Private, type, kOwnLength);
    case Use::CommonShared: return made = array(ir::Storage::Shared, type, invocations());
    default:
      made = buffer(type);
      module.variables[made.variable].is_readonly = use == Use::Input;
      return made;
  }
}

Generator::Value Generator::global_index() {
  Value group = id(Op::GroupId, 2);
  for (const u32 axis : {1, 0})
    group = b.alu(Op::Iadd, {affine(group, recipe_.setting.groups[axis], 0), id(Op::GroupId, axis)});
  return b.alu(Op::Iadd, {affine(group, invocations(), 0), id(Op::LocalIndex)});
}

// An invocation's slots lie side by side, or one in each plane, forwards or backwards.
Generator::Value Generator::own_index(Use use, Value slot) {
  if (use == Use::OwnPrivate) return slot;
  const std::array<u32, 3>& groups = recipe_.setting.groups;
  const u32 count = invocations() * (use == Use::Own ? groups[0] * groups[1] * groups[2] : 1);
  Value owner = use == Use::Own ? global_index() : id(Op::LocalIndex);
  if (recipe_.seed % 5 == 0) owner = affine(owner, -1, count - 1);
  if (recipe_.seed % 3 == 0) return b.alu(Op::Iadd, {affine(owner, kOwnLength, 0), slot});
  return b.alu(Op::Iadd, {affine(slot, count, 0), owner});
}

Generator::Value Generator::index_below(const Known& index, u32 length) {
  const u32 way = random_.below(4);
  if (index.most < length) return index.value;
  if (way == 0) return with(Op::Umin, index.value, length - 1);
  if (way == 1) return with(Op::Imin, with(Op::Imax, index.value, 0), length - 1);
  return with(Op::Umod, index.value, length);
}

/// Shared and private memory have a few types in each program, since they must be filled first.
ir::Type Generator::memory_type(u32 which) const {
  Random random(recipe_.seed + which);
  return kNumberTypes[random.below(recipe_.has_every_type ? std::size(kNumberTypes) : 2)];
}

void Generator::fill_memory() {
  using Kind = Statement::Kind;
  if (has_statement(recipe_.body, Kind::Own)) {
    for (const Use use : {Use::OwnShared, Use::OwnPrivate}) {
      const Type type = memory_type(static_cast<u32>(use));
      for (u32 slot = 0; slot < kOwnLength; ++slot)
        store(array_for(use, type), own_index(use, b.word(slot)), b.constant(type, slot));
    }
  }
  if (recipe_.has_barriers &&
      (has_statement(recipe_.body, Kind::ReadShared) || has_statement(recipe_.body, Kind::WriteShared))) {
    for (const Type type : {Type::I32, memory_type(0)})
      store(array_for(Use::CommonShared, type), id(Op::LocalIndex),
            load(array_for(Use::Input, type), id(Op::LocalIndex)));
    barrier();
  }
}

void Generator::add_input() {
  Type type = random_type();
  if (type == Type::Bool) type = Type::I32;
  const Array input = array_for(Use::Input, type);
  Known index = pick_index();
  if (random_.one_in(4)) index = {affine(index.value, 1, kInputLength - 1 - random_.below(20)), index.is_uniform};
  if (random_.one_in(4)) {
    const Value guard = b.begin_if(with(Op::Ult, index.value, kInputLength));
    b.exit(guard, {load(input, index.value)});
    b.begin_else();
    b.exit(guard, {b.constant(type, 1)});
    return define({b.end()[0], index.is_uniform});
  }
  // Neighbouring elements, as the components of a vector are.
  const u32 count = random_.one_in(3) ? 2 + random_.below(3) : 1;
  const Value first =
      affine(recipe_.setting.is_robust ? index.value : index_below(index, kInputLength / count), count, 0);
  for (u32 i = 0; i < count; ++i) define({load(input, affine(first, 1, i)), index.is_uniform});
}

void Generator::add_own_access() {
  const Use use = random_.pick(std::array{Use::Own, Use::Own, Use::OwnShared, Use::OwnPrivate});
  Type type = use == Use::Own ? random_type() : memory_type(static_cast<u32>(use));
  if (type == Type::Bool) type = Type::I32;
  const Array own = array_for(use, type);
  const bool is_store = !random_.one_in(3);
  const auto access = [&](Value slot) {
    const Value index = own_index(use, slot);
    return is_store ? store(own, index, pick(type).value) : define({load(own, index)});
  };
  switch (random_.below(5)) {
    case 0:
      for (u32 slot = 0; slot < kOwnLength; ++slot) access(b.word(slot));
      return;
    case 1:
    case 2: return access(b.word(random_.below(kOwnLength)));
    default: return access(with(Op::Iand, pick_index(random_.one_in(2)).value, kOwnLength - 1));
  }
}

void Generator::add_atomic() {
  const Type type = recipe_.has_every_type && random_.one_in(4) ? Type::I64 : Type::I32;
  const Value value = pick(type).value;
  if (random_.one_in(2)) {
    const AtomicKind kind = random_.pick(kOrderFree);
    atomic(kind, array_for(Use::CommonBuffer, type, static_cast<u32>(kind)),
           with(Op::Iand, pick_index().value, kOwnLength - 1), value);
    return;
  }
  const auto kind = static_cast<AtomicKind>(static_cast<u32>(AtomicKind::Exchange) + random_.below(11));
  const Array own = array_for(Use::Own, type);
  const Value index = own_index(Use::Own, b.word(random_.below(kOwnLength)));
  Value comparand;
  if (kind == AtomicKind::CompareExchange)
    comparand = b.alu(Op::Bcsel, {condition(false).value, load(own, index), value});
  define({atomic(kind, own, index, value, comparand)});
}

// At a uniform index the result is uniform, though no compiler is sure of it.
void Generator::add_shared_read() {
  if (!recipe_.has_barriers) return;
  const Array common = array_for(Use::CommonShared, random_.one_in(2) ? Type::I32 : memory_type(0));
  const Known index = pick_index(random_.one_in(3));
  define({load(common, index_below(index, invocations())), index.is_uniform});
}

void Generator::add_shared_write() {
  if (!is_uniform_here()) return;
  const Array common = array_for(Use::CommonShared, random_.one_in(2) ? Type::I32 : memory_type(0));
  const Value value = pick(common.element).value, lane = id(Op::LocalIndex);
  barrier();
  b.begin_if(random_.one_in(2) ? condition(false).value : b.boolean(true));
  switch (random_.below(common.element == Type::I32 ? 5 : 4)) {
    case 0: store(common, affine(lane, -1, invocations() - 1), value); break;
    case 1: store(common, with(Op::Umod, affine(lane, 1, 3), invocations()), value); break;
    case 4: {
      const AtomicKind kind = random_.pick(kOrderFree);
      atomic(kind, common, index_below(pick_index(), invocations()), value);
      break;
    }
    default: store(common, lane, value);
  }
  b.end();
  barrier();
  add_shared_read();
}

}  // namespace weft::test

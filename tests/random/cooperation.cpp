// The statements through which invocations see each other's work.
#include "generator.h"

namespace weft::test {
namespace {

using ir::AtomicKind;
using ir::Op;

/// The atomics whose order does not matter, and what each does.
constexpr std::pair<AtomicKind, Op> kOrderFree[] = {
    {AtomicKind::Add, Op::Iadd}, {AtomicKind::Sub, Op::Isub},  {AtomicKind::Min, Op::Imin},
    {AtomicKind::Max, Op::Imax}, {AtomicKind::Umin, Op::Umin}, {AtomicKind::Umax, Op::Umax},
    {AtomicKind::And, Op::Iand}, {AtomicKind::Or, Op::Ior},    {AtomicKind::Xor, Op::Ixor}};

u32 random_order_free(Random& random) { return random.one_in(3) ? 0 : random.below(std::size(kOrderFree)); }

}  // namespace

// What an atomic gives back depends on the order, but the changes that all of them make to the square of the value
// add up to the same.
void Generator::tally(u32 kind, Value ref, Value value, bool checks_result) {
  const Value old = update(kOrderFree[kind].first, ref, value);
  if (!checks_result) return;
  const Op op = is_float(b.type(value)) ? Op::Fadd : kOrderFree[kind].second;
  const Value before = as_word(old), after = as_word(b.alu(op, {old, value}));
  const Value change = b.alu(Op::Isub, {b.alu(Op::Imul, {after, after}), b.alu(Op::Imul, {before, before})});
  update(AtomicKind::Add, cell(memory_for(Use::Tally, Type::I32), b.word(0)), change);
}

void Generator::add_tally() {
  if (recipe_.coupling <= Coupling::None) return;
  const Type type = random_.one_in(6) ? Type::F32 : random_.one_in(4) && recipe_.has_every_type ? Type::I64 : Type::I32;
  const u32 kind = is_float(type) ? 0 : random_order_free(random_);
  const bool checks_result = random_.one_in(2);
  const Memory& memory = memory_for(Use::Tally, type, 2 * kind + (checks_result ? 1 : 0));
  // Floats add up the same in any order only if they are all equal.
  const Value value = is_float(type) ? b.real(type, 0.3) : pick(type).value;
  Known index = pick_index(random_.one_in(2));
  if (!random_.one_in(4)) index = index_below(index, kOwnLength);
  guarded(memory, index, 1, [&](Value at, bool is_inside) {
    if (is_inside || !checks_result) tally(kind, cell(memory, at), value, checks_result);
    return Values();
  });
}

const Generator::Memory& Generator::pick_common_memory() {
  const u32 way = random_.below(5);
  return memory_for(way == 0 ? Use::CommonBuffer : Use::CommonShared, way < 3 ? Type::Void : Type::I32);
}

Generator::Known Generator::in_workgroup_part(const Memory& common, const Known& index) {
  if (common.use == Use::CommonShared) return index;
  const u32 part = invocations() * common.slots;
  return bounded(plus(affine(group_index(), part, 0), index.value), index.is_uniform,
                 part * (group_count() - 1) + index.most);
}

void Generator::add_common_read(const Memory& common) {
  if (&common == being_written_) return;
  const u32 part = invocations() * common.slots, count = std::min(random_.one_in(3) ? 2 + random_.below(3) : 1, part);
  const Known index = index_below(pick_index(random_.one_in(3)), part - count + 1);
  access_records(common, in_workgroup_part(common, index), count, Mix::Loads);
}

void Generator::write_common(const Memory& common) {
  if (random_.one_in(3) && common.fields == std::vector{Type::I32}) {
    const Known index = index_below(pick_index(random_.one_in(3)), invocations() * common.slots);
    const Value ref = cell(common, in_workgroup_part(common, index).value), value = pick(Type::I32).value;
    const u32 kind = random_order_free(random_);
    return tally(kind, ref, value, random_.one_in(2));
  }
  const Known slot = index_below(pick_index(true), common.slots);
  const Known index = in_workgroup_part(common, own_index(common, slot));
  if (random_.one_in(3)) access_records(common, index, 1, Mix::Loads);
  access_records(common, index, 1, Mix::Stores);
}

// Mostly one that picks the first few invocations, or a single one.
Generator::Value Generator::phase_condition() {
  const u32 way = random_.below(8);
  if (way < 3) return way == 0 ? condition(false) : b.boolean(true);
  const Value bound = random_.one_in(2) ? pick_index(true).value : number(random_.below(invocations() + 2)).value;
  return b.alu(way < 5 ? Op::Ieq : way == 5 ? Op::Ilt : Op::Ult, {id(Op::LocalIndex), bound});
}

// One `if` between two barriers. Nothing leaves it but through memory, so it has its own locals and checksum.
void Generator::add_phase(const Statement& statement) {
  if (!is_uniform_here()) return;
  const Memory& common = pick_common_memory();
  const Value takes_part = phase_condition();
  barrier();
  const Value branch = b.begin_if(takes_part);
  Scope outside = scope_;
  scope_ = {
      .known = outside.known, .open = {{branch}}, .temporaries = outside.temporaries, .checksum = b.local(b.word(1))};
  being_written_ = &common;
  add_region(statement.bodies[0], [&] {
    if (random_.one_in(6)) add_subgroup_op();
    write_common(common);
    add_to_log(b.get(scope_.checksum));
  });
  being_written_ = nullptr;
  scope_ = std::move(outside);
  b.begin_else();
  if (random_.one_in(6)) add_to_log(b.word(1));
  b.end();
  barrier();
  add_common_read(common);
}

void Generator::add_subgroup_exchange() {
  if (!is_uniform_here()) return;
  const Memory& common = memory_for(Use::CommonShared, random_.one_in(2) ? Type::I32 : Type::F32, 1);
  const auto wait = [&] {
    const ir::Fence fence{ir::Scope::Subgroup, ir::Scope::Subgroup, ir::kAcquireRelease | ir::kOrdersShared};
    b.emit(Op::Barrier, Type::Void, {}, ir::to_imm(fence));
  };
  const u32 size = recipe_.setting.subgroup_size;
  const Value own = id(Op::LocalIndex), lane = with(Op::Iand, pick_index().value, size - 1);
  const Value value = pick(common.fields[0]).value;
  wait();
  write(cell(common, own), value);
  wait();
  define({read(common, with(Op::Umin, b.alu(Op::Ixor, {own, lane}), invocations() - 1))});
}

// The first few invocations wait for their twins in the workgroup before, and pass a sum on to those in the next.
void Generator::add_look_back() {
  constexpr u32 kReady = 0x600dfeed;
  if (!scope_.is_main || scope_.open.size() > 1 || may_have_returned_ || recipe_.coupling == Coupling::Seamless) return;
  const Memory& chain = memory_for(Use::Chain, Type::I32, static_cast<u32>(random_.bits()));
  // The checker takes only atomics as flags.
  const bool is_coherent = !random_.one_in(3) && !recipe_.setting.is_portable;
  const ir::Flags flags = is_coherent ? ir::kVolatile : 0;
  const auto fence = [&] {
    const ir::Fence device{ir::Scope::Invocation, ir::Scope::Device, ir::kAcquireRelease | ir::kOrdersBuffers};
    b.emit(Op::Fence, Type::Void, {}, ir::to_imm(device));
  };
  const Value term = pick(Type::I32).value, sum = b.local(term);
  const Value own = plus(affine(group_index(), invocations(), 0), id(Op::LocalIndex));
  const auto word = [&](u32 back, u32 which) { return cell(chain, affine(own, 2, which - 2 * back * invocations())); };

  b.begin_if(with(Op::Ult, id(Op::LocalIndex), random_.one_in(2) ? 1 : 1 + random_.below(invocations())));
  b.begin_if(with(Op::Ine, group_index(), 0));
  const Value wait = b.begin_loop();
  const Value flag = is_coherent ? b.emit(Op::Load, Type::I32, {word(1, 0)}, 0, flags)
                                 : update(random_.one_in(2) ? AtomicKind::Load : AtomicKind::Or, word(1, 0), b.word(0));
  b.exit_if(with(Op::Ieq, flag, kReady), wait);
  b.repeat(wait);
  b.end();
  fence();
  b.set(sum, plus(affine(b.emit(Op::Load, Type::I32, {word(1, 1)}, 0, flags), 3, 0), term));
  b.end();
  write(word(0, 1), b.get(sum), flags);
  fence();
  if (is_coherent) write(word(0, 0), b.word(kReady), flags);
  if (!is_coherent) update(random_.one_in(2) ? AtomicKind::Store : AtomicKind::Exchange, word(0, 0), b.word(kReady));
  b.end();
  define({b.get(sum)});
}

}  // namespace weft::test

// The statements that reach memory which nobody writes, or which is an invocation's own.
#include <algorithm>

#include "generator.h"

namespace weft::test {

using ir::AtomicKind;
using ir::Storage;

Generator::Value Generator::read(const Memory& memory, Value ref, Type type) {
  return b.emit(Op::Load, type, {ref}, 0, memory.use <= Use::Push && memory.seed % 4 != 0 ? ir::kInvariant : 0);
}

Generator::Value Generator::update(AtomicKind kind, Value ref, Value value, Value comparand) {
  const Type type = b.type(value);
  if (kind == AtomicKind::Load) value = b.undef(type);
  return b.emit(Op::Atomic, type, {ref, value, comparand ? comparand : b.undef(type)}, ir::to_imm(ir::Atomic{kind}));
}

bool Generator::is_checked(const Memory& memory) const {
  const Setting& setting = recipe_.setting;
  return setting.is_robust && (memory.storage == Storage::Buffer || !setting.trusts_inner_indices);
}

/// Calls `access` on `count` records from `first` on, under a test where they may be out of bounds and nothing checks.
Generator::Values Generator::guarded(const Memory& memory, const Known& first, u32 count, const Access& access) {
  if (first.most + count <= memory.length) return access(first.value, true);
  if (!random_.one_in(4) && is_checked(memory)) return access(first.value, false);
  Value limit = number(memory.length - count + 1).value;
  if (random_.one_in(3) && memory.storage == Storage::Buffer && !memory.descriptors)
    limit = affine(b.emit(Op::ArrayLength, Type::I32, {array_ref(memory, memory.variable)}, memory.array.index), 1,
                   1 - count);
  const Value guard = b.begin_if(b.alu(Op::Ult, {first.value, limit}));
  Values values = access(first.value, true);
  b.exit(guard, values);
  b.begin_else();
  for (Value& value : values) value = b.constant(b.type(value), 1);
  b.exit(guard, values);
  const ir::ValueRange results = b.end();
  for (u32 i = 0; i < results.size(); ++i) values[i] = results[i];
  return values;
}

/// The record at `index`, by a device address or a variable pointer.
Generator::Value Generator::by_pointer(const Memory& memory, Value array, Value index, u32 way) {
  const auto element = [&](Value in, Value at) { return record_ref(memory, in, at); };
  const auto through_address = [&](Value ref, ir::DataTypeId type) {
    return b.emit(Op::Deref, Type::Ref, {b.emit(Op::Address, Type::I64, {ref})}, type.index);
  };
  if (memory.storage == Storage::Buffer) {
    if (way == 0) return element(through_address(array, memory.array), index);
    if (way == 1) return through_address(element(array, index), memory.record);
    if (way == 2) {
      const ir::Step stride{memory.record, module.types[memory.array].stride};
      return b.emit(Op::Neighbour, Type::Ref, {element(array, b.word(0)), index}, ir::to_imm(stride));
    }
  }
  const Value one = element(array, index), other = element(array_ref(memory, memory.alias), plus(index, opaque(0)));
  const Value choice = condition(random_.one_in(2));
  if (way % 2 == 0) return b.alu(Op::Bcsel, {choice, one, other});
  const Value branch = b.begin_if(choice);
  b.exit(branch, {one});
  b.begin_else();
  b.exit(branch, {other});
  return b.end()[0];
}

/// Most of the fields of `count` neighbouring records, in any order, and some of them twice.
std::vector<Generator::Touch> Generator::plan_touches(const Memory& memory, u32 count, Mix mix) {
  std::vector<Touch> touches;
  const u32 fields = memory.fields.size(), total = count * fields, left_out = random_.below(3 * total);
  for (u32 i = 0; i < total; ++i)
    if (i != left_out || total == 1) touches.push_back({i / fields, i % fields});
  for (u32 extra = mix == Mix::Both ? 1 + random_.below(total + 1) : random_.one_in(8); extra > 0; --extra) {
    const Touch again = random_.pick(touches);
    touches.insert(touches.begin() + random_.below(touches.size()), again);
  }
  if (random_.one_in(3)) std::swap(touches[0], touches[random_.below(touches.size())]);

  const bool prefers_alias = random_.one_in(2);
  for (Touch& touch : touches) {
    const bool is_store = mix == Mix::Both ? random_.one_in(2) : mix == Mix::Stores;
    touch.is_by_alias = (is_store != prefers_alias) != random_.one_in(8);
    if (is_store) touch.stored = pick(memory.fields[touch.field]).value;
    if (is_store && fields > 1) touch.stored = without_nan(touch.stored);  // such a buffer is compared as bytes
  }
  return touches;
}

void Generator::access_records(const Memory& memory, const Known& first, u32 count, Mix mix) {
  const std::vector<Touch> touches = plan_touches(memory, count, mix);
  const bool is_volatile = random_.one_in(12) && memory.use == Use::OwnBuffer && recipe_.coupling > Coupling::None;
  const bool may_point =
      !recipe_.setting.is_portable && (memory.storage == Storage::Buffer || memory.storage == Storage::Shared);
  const u32 way = random_.below(30);

  const Values loaded = guarded(memory, first, count, [&](Value start, bool is_inside) {
    const Value plain = array_ref(memory, memory.variable);
    const Value alias = memory.alias == memory.variable ? plain : array_ref(memory, memory.alias);
    Values values;
    for (const Touch& touch : touches) {
      const Value array = touch.is_by_alias ? alias : plain, index = affine(start, 1, touch.record);
      const Value record =
          may_point && is_inside && way < 5 ? by_pointer(memory, array, index, way) : record_ref(memory, array, index);
      const Value ref = field_ref(memory, record, touch.field);
      const Type type = memory.fields[touch.field];
      if (touch.stored) {
        write(ref, touch.stored, is_volatile ? ir::kVolatile : 0);
      } else {
        values.push_back(is_volatile ? b.emit(Op::Load, type, {ref}, 0, ir::kVolatile) : read(memory, ref, type));
      }
    }
    return values;
  });
  const bool is_same_for_all = (memory.use <= Use::Push && !memory.descriptors) || memory.use >= Use::CommonShared;
  for (const Value value : loaded) define({value, first.is_uniform && is_same_for_all});
}

// Often at the very end or start of the memory, where one byte too many is a fault.
void Generator::add_input() {
  const Use use = random_.pick(std::array{Use::Input, Use::Input, Use::Input, Use::Input, Use::Input, Use::Table,
                                          Use::Table, Use::InputArray, Use::Push});
  const Memory& memory = use == Use::Push ? memory_for(use, Type::I32)
                                          : memory_for(use, Type::Void, random_.below(use == Use::Input ? 6 : 2));
  const u32 count = memory.fields.size() == 1 && random_.one_in(2) ? std::min(2 + random_.below(7), memory.length) : 1;
  const u32 stride = random_.one_in(4) ? 1 + random_.below(4) : count, room = (memory.length - count) / stride + 1;

  Known index = pick_index(random_.one_in(5));
  if (random_.one_in(2)) index = index_below(index, room);
  const u64 most = index.most * stride;
  const u32 overhang = random_.below(3) < (is_checked(memory) ? 2U : 1U) ? random_overhang(random_) : 0;
  Known first = bounded(affine(index.value, stride, 0), index.is_uniform, most);
  if (recipe_.setting.guards_start && overhang != 0) {
    first = bounded(affine(first.value, 1, -overhang), index.is_uniform, ~0U);
  } else if (!recipe_.setting.guards_start && most + count <= memory.length && !random_.one_in(4)) {
    const u32 last = memory.length - count + overhang;
    first = bounded(affine(first.value, 1, last - most), index.is_uniform, last);
  }
  access_records(memory, first, count, Mix::Loads);
}

const Generator::Memory& Generator::pick_own_memory() {
  const u32 way = random_.below(8), variant = random_.below(4);
  if (way < 3 && !scope_.temporaries.empty()) return random_.pick(scope_.temporaries);
  if (way == 0) return memory_for(Use::OwnPrivate, Type::Void, variant % 2);
  if (way < 4 && recipe_.coupling > Coupling::None) return memory_for(Use::OwnShared, Type::Void, variant % 2);
  return memory_for(Use::OwnBuffer, Type::Void, variant);
}

void Generator::add_own_access() {
  const Memory& memory = pick_own_memory();
  const Mix mix = random_.pick(std::array{Mix::Loads, Mix::Stores, Mix::Stores, Mix::Both});
  const u32 way = random_.below(5), constant = random_.below(memory.slots);
  if (way < 2 && memory.tile == 1)
    return access_records(memory, own_index(memory, number(0)), std::min(memory.slots, 4U), mix);
  // A second slot may or may not be the same as the first.
  for (u32 slots = random_.one_in(3) ? 2 : 1; slots > 0; --slots) {
    Known slot = way + slots < 4 ? bounded(b.word(constant), true, constant) : pick_index(random_.one_in(2));
    if (!random_.one_in(3) || memory.storage <= Storage::Shared) slot = index_below(slot, memory.slots);
    access_records(memory, own_index(memory, slot), 1, mix);
  }
}

void Generator::add_own_atomic() {
  if (recipe_.coupling <= Coupling::None) return;
  const Type type = random_.one_in(6) ? Type::F32 : random_.one_in(4) && recipe_.has_every_type ? Type::I64 : Type::I32;
  const Memory& memory = memory_for(random_.one_in(2) ? Use::OwnShared : Use::OwnBuffer, type);
  auto kind = static_cast<AtomicKind>(random_.below(static_cast<u32>(AtomicKind::Xor) + 1));
  if (is_float(type) && kind > AtomicKind::Exchange) kind = AtomicKind::Add;
  const Value value = pick(type).value, matches = condition(false);
  const Known index = own_index(memory, index_below(pick_index(true), memory.slots));

  const Values results = guarded(memory, index, 1, [&](Value at, bool /*is_inside*/) {
    const Value comparand =
        kind == AtomicKind::CompareExchange ? b.alu(Op::Bcsel, {matches, read(memory, at), value}) : Value();
    const Value old = update(kind, cell(memory, at), value, comparand), now = read(memory, at);
    return kind == AtomicKind::Store ? Values{now} : Values{old, now};
  });
  for (const Value result : results) define({result});
}

void Generator::add_temporary() {
  Memory memory = plan_memory(Use::OwnTemporary, Type::Void, random_.bits());
  declare(memory);
  memory.temporary = b.emit(Op::Temporary, Type::Ref, {}, memory.variable.index);
  fill(memory);
  scope_.temporaries.push_back(std::move(memory));
}

}  // namespace weft::test

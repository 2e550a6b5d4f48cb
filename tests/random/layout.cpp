// The program's memories: their types, where each invocation's records lie, and their first contents.
#include <fmt/core.h>

#include <algorithm>

#include "generator.h"

namespace weft::test {

using ir::Storage;

/// Declares it on first use. With no `type` its fields are random. They stay the same when statements are cut.
const Generator::Memory& Generator::memory_for(Use use, Type type, u32 variant) {
  const u64 key = static_cast<u64>(use) << 40 | static_cast<u64>(type) << 32 | variant;
  const auto [entry, is_new] = memories_.try_emplace({use, type, variant});
  if (is_new) declare(entry->second = plan_memory(use, type, Random(recipe_.seed ^ key).bits()));
  return entry->second;
}

Generator::Memory Generator::plan_memory(Use use, Type type, u64 seed) const {
  Random random(seed);
  Memory memory{.use = use, .fields = {type}, .seed = random.bits()};
  if (use == Use::Push) memory.storage = Storage::Push;
  if (use == Use::OwnShared || use == Use::CommonShared) memory.storage = Storage::Shared;
  if (use == Use::OwnPrivate || use == Use::Table) memory.storage = Storage::Private;
  if (use == Use::OwnTemporary) memory.storage = Storage::Temporary;

  if (type == Type::Void) {
    memory.fields.resize(random.one_in(3) ? 2 + random.below(4) : 1);
    const u32 choices = recipe_.has_every_type ? std::size(kNumberTypes) : 2;
    for (Type& field : memory.fields) {
      if (type == Type::Void || random.one_in(2)) type = kNumberTypes[random.below(random.one_in(3) ? 2 : choices)];
      field = memory.storage > Storage::Push && random.one_in(12) ? Type::Bool : type;
    }
  }
  // Few enough for the limit on shared memory.
  if (memory.fields.size() == 1 && invocations() <= 64) memory.slots = random.pick(std::array{1, 1, 2, 3, 4, 4, 5});
  if (use == Use::Checksums) memory.slots = 2;
  if (memory.storage <= Storage::Shared)
    memory.owners = invocations() * (use == Use::OwnBuffer || use == Use::Checksums ? group_count() : 1);
  memory.tile = random.pick(std::array{1U, 1U, memory.owners, memory.owners, memory.owners % 4 == 0 ? 4U : 1U});

  switch (memory.storage) {
    case Storage::Buffer:
      memory.length = use < Use::Table ? kInputLength : kOwnLength * invocations() * group_count();
      break;
    case Storage::Push: memory.length = kPushLength; break;
    case Storage::Shared: memory.length = memory.slots * invocations(); break;
    default: memory.length = memory.slots = random.pick(std::array{2, 4, 5, 6, use == Use::Table ? 20 : 9});
  }
  return memory;
}

void Generator::declare(Memory& memory) {
  using Kind = ir::DataType::Kind;
  Random random(~memory.seed);
  const bool is_buffer = memory.storage == Storage::Buffer, has_layout = memory.storage <= Storage::Push;

  ir::DataType record{.kind = Kind::Struct, .has_layout = has_layout};
  u32 bytes = 0, alignment = 1;
  const auto round_up = [&](u32 multiple) { return bytes = (bytes + multiple - 1) / multiple * multiple; };
  for (const Type field : memory.fields) {
    round_up(byte_size(field));
    record.members.push_back(
        {fmt::format("field{}", record.members.size()), module.types.add({.scalar = field}), has_layout ? bytes : 0});
    bytes += byte_size(field);
    alignment = std::max(alignment, byte_size(field));
  }
  const u32 count = memory.fields.size();
  if (count > 1 && std::count(memory.fields.begin(), memory.fields.end(), memory.fields[0]) == count &&
      !random.one_in(4))
    record = {.kind = count <= 4 && random.one_in(2) ? Kind::Vector : Kind::Array,
              .has_layout = has_layout,
              .element = record.members[0].type,
              .length = module.literal(count),
              .stride = has_layout ? alignment : 0};
  memory.record = count == 1 ? record.members[0].type : module.types.add(record);
  if (is_buffer && random.one_in(8)) bytes += alignment;

  ir::DataTypeId whole = memory.array =
      module.types.add({.kind = is_buffer ? Kind::RuntimeArray : Kind::Array,
                        .has_layout = has_layout,
                        .element = memory.record,
                        .length = is_buffer ? ir::SpecId() : module.literal(memory.length),
                        .stride = has_layout ? round_up(alignment) : 0});
  if (has_layout) {
    const u32 header = is_buffer && random.one_in(4) ? alignment : 0;
    whole = memory.block = module.types.add(
        {.kind = Kind::Struct, .has_layout = true, .is_block = true, .members = {{"at", memory.array, header}}});
  }
  if (memory.use == Use::InputArray)
    whole = memory.descriptors =
        module.types.add({.kind = Kind::Array, .element = memory.block, .length = module.literal(kDescriptorCount)});

  ir::Variable variable{
      .name = fmt::format("array{}", module.variables.size()),
      .storage = memory.storage,
      .type = whole,
      .is_readonly = memory.use <= Use::Push,
      .is_zeroed = random.one_in(3) && (memory.storage == Storage::Shared || memory.use == Use::OwnPrivate)};
  if (is_buffer)
    variable.binding =
        std::exchange(next_binding_number_, next_binding_number_ + (memory.descriptors ? kDescriptorCount : 1));
  for (u32 i = 0; memory.use == Use::Table && i < memory.length; ++i)
    for (const Type field : memory.fields)
      variable.table.push_back(module.literal(
          is_float(field) ? float_bits(field, random.below(99)) : random.bits() & all_ones(field), field));
  memory.variable = memory.alias = module.variables.add(variable);
  variable.name += "_again";
  if (memory.use == Use::OwnBuffer && random.one_in(2)) memory.alias = module.variables.add(variable);
}

Generator::Value Generator::group_index() {
  Value group = id(Op::GroupId, 2);
  for (const u32 axis : {1, 0}) group = plus(affine(group, recipe_.setting.groups[axis], 0), id(Op::GroupId, axis));
  return group;
}

/// A different number for each invocation that has records in `memory`, with no gaps.
Generator::Value Generator::owner_in(const Memory& memory, Random& layout) {
  const bool is_global = memory.use == Use::OwnBuffer || memory.use == Use::Checksums;
  const bool is_transposed = layout.one_in(6), has_opaque_pitch = layout.one_in(2);
  if (layout.one_in(2) && recipe_.coupling != Coupling::Seamless)
    return is_global ? plus(affine(group_index(), invocations(), 0), id(Op::LocalIndex)) : id(Op::LocalIndex);
  Value owner;
  for (const u32 axis : is_transposed ? std::array{0, 1, 2} : std::array{2, 1, 0}) {
    const u32 size = recipe_.local_size[axis] * (is_global ? recipe_.setting.groups[axis] : 1);
    if (size == 1) continue;
    const Value along = id(is_global ? Op::GlobalId : Op::LocalId, axis);
    owner = owner ? plus(b.alu(Op::Imul, {owner, has_opaque_pitch ? opaque(size) : b.word(size)}), along) : along;
  }
  return owner ? owner : b.word(0);
}

/// Owners come in any order, and their slots lie side by side, in planes or in tiles. In an invocation's own memory
/// a few may hang over one end, or lie far past it.
Generator::Known Generator::own_index(const Memory& memory, const Known& slot) {
  if (memory.storage > Storage::Shared) return slot;
  Random layout(memory.seed);
  const bool is_common = memory.use >= Use::CommonShared;
  const u32 count = memory.owners, tile = memory.tile;
  Value owner = owner_in(memory, layout);
  const u32 order = layout.below(12), twist = 1 + layout.below(15);
  if (order == 0) owner = affine(owner, -1, count - 1);
  if (order == 1) owner = with(Op::Umod, affine(owner, 1, twist), count);
  if (order == 2) owner = with(Op::Ixor, owner, twist & ((count & -count) - 1));
  if (random_.one_in(4)) owner = disguised(bounded(owner, false, count - 1));

  Value index = plus(affine(owner, memory.slots, 0), slot.value);
  if (tile == count) {
    index = plus(affine(slot.value, count, 0), owner);
  } else if (tile != 1) {
    index = plus(affine(with(Op::Iand, owner, -tile), memory.slots, 0),
                 plus(affine(slot.value, tile, 0), with(Op::Umod, owner, tile)));
  }
  const u32 used = count * memory.slots, most = used - 1 - (memory.slots - 1 - slot.most) * tile;
  if (is_common) return bounded(index, false, most);
  if (memory.use != Use::Checksums && layout.one_in(8)) {  // every other vector points far away
    const Value far = with(Op::Ishl, with(Op::Iand, owner, 8 << layout.below(2)), 21);
    return bounded(plus(random_.one_in(2) ? disguised(bounded(index, false, most)) : index, far), false, ~0U);
  }
  const u32 overhang = memory.use != Use::Checksums && layout.one_in(3) ? random_overhang(layout) : 0;
  if (recipe_.setting.guards_start) return bounded(affine(index, 1, -overhang), false, overhang != 0 ? ~0U : most);
  const u32 start = memory.length - used + overhang;
  return bounded(affine(index, 1, start), false, start + most);
}

Generator::Value Generator::record_ref(const Memory& memory, Value array, Value index) {
  return b.emit(Op::Element, Type::Ref, {array, index}, ir::to_imm(ir::Step{memory.array}));
}

Generator::Value Generator::member(Value ref, ir::DataTypeId parent, u32 index) {
  return b.emit(Op::Member, Type::Ref, {ref}, ir::to_imm(ir::Step{parent, index}));
}

Generator::Value Generator::array_ref(const Memory& memory, ir::VariableId variable) {
  if (memory.temporary) return memory.temporary;
  Value ref = b.emit(Op::Variable, Type::Ref, {}, variable.index);
  if (memory.descriptors) {
    const Value which = index_below(pick_index(random_.one_in(2)), kDescriptorCount).value;
    ref = b.emit(Op::Element, Type::Ref, {ref, which}, ir::to_imm(ir::Step{memory.descriptors}), ir::kNonUniform);
  }
  return memory.block ? member(ref, memory.block, 0) : ref;
}

Generator::Value Generator::field_ref(const Memory& memory, Value record, u32 field) {
  if (memory.fields.size() == 1) return record;
  if (module.types[memory.record].kind == ir::DataType::Kind::Struct) return member(record, memory.record, field);
  const Value index = random_.one_in(8) ? opaque(field) : b.word(field);
  return b.emit(Op::Element, Type::Ref, {record, index}, ir::to_imm(ir::Step{memory.record}));
}

Generator::Value Generator::cell(const Memory& memory, Value index, u32 field) {
  return field_ref(memory, record_ref(memory, array_ref(memory, memory.variable), index), field);
}

/// Gives each of the invocation's records a value of its own.
void Generator::fill(const Memory& memory) {
  if (module.variables[memory.variable].is_zeroed) return;
  const Value loop = b.begin_loop({b.word(0)}), slot = b.function().params(loop)[0];
  b.exit_if(with(Op::Uge, slot, memory.slots), loop);
  guarded(memory, own_index(memory, bounded(slot, true, memory.slots - 1)), 1, [&](Value index, bool /*is_inside*/) {
    for (u32 field = 0; field < memory.fields.size(); ++field) {
      const Type type = memory.fields[field];
      const Value word = plus(affine(slot, 7, field), id(Op::GlobalId));
      write(cell(memory, index, field), type == Type::I32    ? word
                                        : type == Type::Bool ? with(Op::Ult, word, 9)
                                                             : b.alu(is_float(type) ? Op::U2f : Op::U2u, type, {word}));
    }
    return Values();
  });
  b.repeat(loop, {affine(slot, 1, 1)});
  b.end();
}

// Records that hang over one end of shared memory leave as many at the other end, which nothing reads.
ir::Function Generator::filling_function() {
  ir::Builder caller = std::exchange(b, ir::Builder());
  bool needs_barrier = false;
  for (const auto& [key, memory] : memories_) {
    if (memory.storage <= Storage::Push || memory.use == Use::Table) continue;
    random_ = Random(memory.seed);
    fill(memory);
    needs_barrier |= memory.use == Use::CommonShared;
  }
  if (needs_barrier) barrier();
  ir::Function function = std::exchange(b, std::move(caller)).finish();
  function.name = "fill";
  return function;
}

}  // namespace weft::test

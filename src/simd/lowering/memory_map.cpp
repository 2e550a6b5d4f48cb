#include "simd/lowering/memory_map.h"

#include <algorithm>
#include <cstring>

#include "simd/queries.h"

namespace weft::simd {

using namespace ir;

MemoryMap::MemoryMap(Module& module, const Target& target, u32 private_copies)
    : layouts_(module.layouts()), offsets_(module.main().size()), word_stride_(4 * target.lanes) {
  const Function& function = module.main();
  Table<VariableId, Value> first_root(module.variables.size());
  std::vector<Value> aliased, privates;
  u64 aliased_bytes = 0, private_bytes = 0;
  for (const Value root : function.values()) {
    if (info(function[root].op).imm != Imm::Variable) continue;
    const VariableId id(function[root].imm);
    const Variable& variable = module.variables[id];
    // Copies of one temporary come from inlining and unrolling, so they never live at the same time.
    if (std::exchange(first_root[id], first_root[id] ? first_root[id] : root)) continue;
    if (!variable.table.empty()) {
      offsets_[root] = add_table(module, variable);
    } else if (variable.storage == Storage::Shared && variable.is_aliased) {
      aliased.push_back(root);
      aliased_bytes = std::max(aliased_bytes, layouts_[variable.type].size);
    } else if (variable.storage == Storage::Shared) {
      offsets_[root] = reserve_scratch(module, layouts_[variable.type].size);
    } else if (variable.storage == Storage::Private || variable.storage == Storage::Temporary) {
      if (interleaved_.empty()) interleave(module);
      privates.push_back(root);
      offsets_[root] = static_cast<u32>(private_bytes);
      private_bytes += interleaved_[variable.type].size;
    }
  }

  const u32 aliased_start = reserve_scratch(module, aliased_bytes);
  for (const Value root : aliased) offsets_[root] = aliased_start;
  const u32 private_start = reserve_scratch(module, private_bytes * (private_copies / target.lanes));
  for (const Value root : privates) offsets_[root] += private_start;
  vector_stride_ = static_cast<u32>(private_bytes);
  for (const Value root : function.values())
    if (info(function[root].op).imm == Imm::Variable)
      offsets_[root] = offsets_[first_root[VariableId(function[root].imm)]];
}

void MemoryMap::interleave(const Module& module) {
  for (const DataType& type : module.types) {
    Layout layout;
    if (type.kind == DataType::Kind::Struct) {
      for (const Member& member : type.members) {
        layout.offsets.push_back(layout.size);
        layout.size += interleaved_[member.type].size;
      }
    } else if (type.length) {
      layout.stride = interleaved_[type.element].size;
      layout.size = layout.stride * module.value_of(type.length);
    } else {
      layout.size = (byte_size(type.scalar) + 3) / 4 * word_stride_;
    }
    interleaved_.add(std::move(layout));
  }
}

u32 MemoryMap::add_table(Module& module, const Variable& variable) const {
  const size_t start = (module.constant_data.size() + 15) / 16 * 16;
  module.constant_data.resize(start + layouts_[variable.type].size);
  std::span<const SpecId> scalars = variable.table;
  write_scalars(module, variable.type, start, scalars);
  return static_cast<u32>(start);
}

void MemoryMap::write_scalars(Module& module, DataTypeId id, u64 offset, std::span<const SpecId>& scalars) const {
  const DataType& type = module.types[id];
  if (type.kind == DataType::Kind::Struct) {
    for (size_t i = 0; i < type.members.size(); ++i)
      write_scalars(module, type.members[i].type, offset + layouts_[id].offsets[i], scalars);
  } else if (type.length) {
    for (u64 i = 0; i < module.value_of(type.length); ++i)
      write_scalars(module, type.element, offset + i * layouts_[id].stride, scalars);
  } else if (!scalars.empty()) {
    const u64 bits = module.value_of(scalars[0]);
    std::memcpy(&module.constant_data[offset], &bits, byte_size(type.scalar));
    scalars = scalars.subspan(1);
  }
}

}  // namespace weft::simd

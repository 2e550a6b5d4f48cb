#include "simd/queries.h"

#include <algorithm>

#include "base/fail.h"
#include "opt/structure.h"

namespace weft::simd {

using namespace ir;

bool releases_to_other_threads(const Inst& inst) {
  return (inst.op == Op::Barrier || inst.op == Op::Fence) && inst.as<Fence>().memory > Scope::Workgroup &&
         (inst.as<Fence>().semantics & (kRelease | kAcquireRelease | kSequential)) != 0;
}

void keep_fence(Builder& b, const Inst& inst) {
  auto fence = inst.as<Fence>();
  if (fence.memory <= Scope::Workgroup || (fence.semantics & (kOrdersBuffers | kOrdersImages)) == 0) return;
  fence.execution = Scope::Invocation;
  b.emit(Op::Fence, Type::Void, {}, to_imm(fence));
}

Table<Value, u8> find_barrier_holders(const Function& function) {
  Table<Value, u8> holds(function.size());
  for (const Value value : function.values())
    if (is_workgroup_barrier(function[value]))
      for (Value at = value; holds[at] == 0; at = opt::parent_of(function, at)) holds[at] = 1;
  return holds;
}

Table<Region, u32> find_jump_depths(const Function& function) {
  Table<Region, u32> depths(function.region_count(), ~0U);
  for (u32 i = function.region_count(); i-- > 0;) {
    const RegionInfo& region = function[Region(i)];
    u32& depth = depths[Region(i)];
    if (region.last && is_jump(function[region.last].op))
      depth = std::min(depth, function[function[function[region.last].target()].body()].depth);
    if (region.parent) depths[region.parent] = std::min(depths[region.parent], depth);
  }
  return depths;
}

Table<Value, Value> find_last_users(const Function& function) {
  Table<Value, Value> users(function.size());
  for (const Value value : function.values())
    for (const Value arg : function[value].args) users[arg] = value;
  return users;
}

Sum split_constant(const Function& function, Value value) {
  u32 constant = 0;
  for (; function[value].op == Op::Iadd && function.constant(function[value].right()); value = function[value].left())
    constant += static_cast<u32>(*function.constant(function[value].right()));
  if (const auto rest = function.constant(value)) return {Value(), static_cast<i32>(constant + *rest)};
  return {value, static_cast<i32>(constant)};
}

u32 reserve_scratch(Module& module, u64 bytes) {
  constexpr u64 kLimit = 1 << 30;
  constexpr u64 kCacheLine = 64;
  const u32 offset = module.scratch_bytes;
  const u64 end = (offset + bytes + kCacheLine - 1) / kCacheLine * kCacheLine;
  if (end > kLimit) fail_limit("a workgroup needs {} bytes of private memory, past the limit of {}", end, kLimit);
  module.scratch_bytes = static_cast<u32>(end);
  return offset;
}

}  // namespace weft::simd

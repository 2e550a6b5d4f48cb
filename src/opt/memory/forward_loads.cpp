// Remembers the last access through each path, and keeps a log of writes for each kind of memory. A load takes the
// remembered value if that access is sure to have run and no write since then can overlap it.
#include <algorithm>

#include "opt/paths.h"
#include "opt/rebuild.h"
#include "opt/structure.h"

namespace weft::opt {
namespace {

using namespace ir;

/// A set of the kinds of memory, which never overlap one another.
using Memories = u8;
enum Memory : Memories { kBuffers = 1, kShared = 2, kPrivate = 4, kAllMemory = 7 };
constexpr u32 kMemoryKinds = 3;

/// How many writes a load looks past, which keeps the pass linear.
constexpr size_t kMaxWritesPassed = 32;

class Aliasing {
 public:
  Aliasing(const Module& module, const Function& function) : module_(module), function_(function) {}

  Memories memories_of(Value ref) const {
    const Inst& root = function_[root_of(function_, ref)];
    const Variable* variable = variable_of(module_, root);
    if (variable == nullptr) return root.op == Op::Deref ? kBuffers : kAllMemory;
    if (variable->storage == Storage::Shared) return kShared;
    return is_private(variable->storage) ? kPrivate : kBuffers;
  }

  /// What this invocation, or another that it synchronises with, may have changed once `inst` has run.
  Memories changed_by(const Inst& inst) const {
    if (inst.op == Op::Store) return memories_of(inst.ref());
    if (inst.op == Op::Barrier || inst.op == Op::Fence) return kBuffers | kShared;
    if (inst.op == Op::Atomic) return kBuffers | kShared | memories_of(inst.ref());
    return has(inst.op, kEffect) && !has(inst.op, kTerminator) && inst.op != Op::Set ? kAllMemory : 0;
  }

  bool are_apart(Value a, Value b) const {
    const Value root_a = root_of(function_, a);
    const Value root_b = root_of(function_, b);
    if (root_a != root_b) return are_different_objects(root_a, root_b);

    // Climb to the two steps that leave a common ref.
    const u32 depth_a = depth_of(a);
    const u32 depth_b = depth_of(b);
    for (u32 i = depth_a; i > depth_b; --i) a = function_[a].ref();
    for (u32 i = depth_b; i > depth_a; --i) b = function_[b].ref();
    for (; a != b && is_step(function_[a].op) && is_step(function_[b].op);
         a = function_[a].ref(), b = function_[b].ref())
      if (function_[a].ref() == function_[b].ref()) return diverge(function_[a], function_[b]);
    return false;
  }

 private:
  /// The steps since the root, or since the last `neighbour`, which may have gone anywhere.
  u32 depth_of(Value ref) const {
    u32 depth = 0;
    for (; is_step(function_[ref].op); ref = function_[ref].ref()) ++depth;
    return depth;
  }

  bool are_different_objects(Value a, Value b) const {
    const Variable* first = variable_of(module_, function_[a]);
    const Variable* second = variable_of(module_, function_[b]);
    if (first == nullptr || second == nullptr || has_descriptor(first->storage)) return false;
    if (function_[a].op == Op::Temporary) return a != b;
    return first != second && !(first->is_aliased && second->is_aliased);
  }

  bool diverge(const Inst& a, const Inst& b) const {
    if (a.op != b.op || a.as<Step>().parent != b.as<Step>().parent) return false;
    if (a.op == Op::Member) return a.imm != b.imm;
    // Two descriptors of an array may name one buffer.
    if (module_.types[module_.types[a.as<Step>().parent].element].is_block) return false;
    const auto first = split_index(a.index());
    const auto second = split_index(b.index());
    return first.first == second.first && first.second != second.second;
  }

  /// An index as a value, or none, plus a constant.
  std::pair<Value, u64> split_index(Value index) const {
    const Inst& inst = function_[index];
    if (inst.op == Op::Const) return {Value(), inst.imm};
    if (inst.op == Op::Iadd && function_.constant(inst.right())) return {inst.left(), function_[inst.right()].imm};
    return {index, 0};
  }

  const Module& module_;
  const Function& function_;
};

class KnownLoads {
 public:
  KnownLoads(const Module& module, const Function& function, bool robust)
      : values(function.size()),
        module_(module),
        function_(function),
        aliasing_(module, function),
        robust_(robust),
        changes_(function.region_count()),
        last_accesses_(function.size()) {
    find_changes(Function::kBody);
    for_each_instruction(function, [&](Value value) { visit(value); });
  }

  Table<Value, Value> values;  // what stands for each load that can go
  bool has_work = false;

 private:
  Memories find_changes(Region region) {
    Memories changes = 0;
    for (const Value value : function_.instructions(region)) {
      changes |= aliasing_.changed_by(function_[value]);
      for (const Region inner : function_[value].regions()) changes |= find_changes(inner);
    }
    return changes_[region] = changes;
  }

  void visit(Value value) {
    const Inst& inst = function_[value];
    // A loop counts as a write at its start too, for the sake of its later trips.
    const Memories changes = inst.op == Op::Loop ? changes_[inst.body()] : aliasing_.changed_by(inst);
    for (u32 kind = 0; kind < kMemoryKinds; ++kind)
      if ((changes >> kind & 1) != 0) writes_[kind].push_back(value);
    if ((inst.op != Op::Load && inst.op != Op::Store) || (inst.flags & kVolatile) != 0) return;

    Value& last = last_accesses_[inst.ref()];
    if (inst.op == Op::Store) {
      // SPIR-V lets nothing but a store use a conversion that states its rounding.
      if (function_[inst.stored()].op == Op::F2fRounded) return;
      if (!robust_ || is_sure_to_land(inst.ref())) last = value;
    } else if (last && still_holds(last, value)) {
      values[value] = accessed_value(last);
      has_work = true;
    } else {
      last = value;
    }
  }

  bool is_sure_to_land(Value ref) const {
    return (aliasing_.memories_of(ref) & kBuffers) == 0 && is_in_bounds(module_, function_, ref);
  }

  Value accessed_value(Value access) const {
    return function_[access].op == Op::Load ? access : function_[access].stored();
  }

  bool still_holds(Value access, Value load) const {
    const bool has_run = load < function_[function_[access].region].last;
    if (!has_run || function_.type(accessed_value(access)) != function_.type(load)) return false;
    if ((function_[access].flags & ~function_[load].flags & kRelaxed) != 0) return false;
    const Value ref = function_[load].ref();
    const Memories memories = aliasing_.memories_of(ref);
    for (u32 kind = 0; kind < kMemoryKinds; ++kind)
      if ((memories >> kind & 1) != 0 && may_overwrite(writes_[kind], access, ref)) return false;
    return true;
  }

  bool may_overwrite(std::span<const Value> writes, Value since, Value ref) const {
    for (size_t i = writes.size(); i-- > 0 && writes[i] > since;) {
      const Inst& write = function_[writes[i]];
      if (writes.size() - i > kMaxWritesPassed || write.op != Op::Store || !aliasing_.are_apart(write.ref(), ref))
        return true;
    }
    return false;
  }

  const Module& module_;
  const Function& function_;
  const Aliasing aliasing_;
  bool robust_;
  Table<Region, Memories> changes_;
  Table<Value, Value> last_accesses_;  // by ref
  std::array<std::vector<Value>, kMemoryKinds> writes_;
};

class Forwarder : public Rewriter {
 public:
  Forwarder(const Function& source, Builder& builder, const KnownLoads& known)
      : Rewriter(source, builder), known_(known) {}

 private:
  void rewrite(Value value) override { known_.values[value] ? bind(value, map(known_.values[value])) : copy(value); }

  const KnownLoads& known_;
};

}  // namespace

bool forward_loads(const Module& module, Function& function, bool robust, const Rules& rules) {
  const KnownLoads known(module, function, robust);
  if (known.has_work) rebuild<Forwarder>(function, rules, known);
  return known.has_work;
}

}  // namespace weft::opt

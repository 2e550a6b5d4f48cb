// In SSA form every jump to a construct passes every local that the construct carries, so a loop with n breaks and n
// variables has n * n operands, and as many blends once it is vectorised. A local in memory costs only its own
// accesses. So those that would be passed far more often than they are used go to memory, which keeps the size of
// the function in step with its source.
#include <algorithm>
#include <array>

#include "opt/carried_locals.h"
#include "opt/memory/variables.h"
#include "opt/rebuild.h"

namespace weft::opt {
namespace {

using namespace ir;

constexpr u32 kPassesForEachUse = 16;
constexpr u64 kHarmlessPasses = 1 << 14;  // in all

/// A quick test that most functions fail.
bool has_wide_or_deep_constructs(const Function& function) {
  u32 repeats = 0;
  return function.contains([&](const Inst& inst) {
    repeats += inst.op == Op::Repeat;
    return std::max({inst.exit_count, repeats, 2 * function[inst.region].depth}) > kPassesForEachUse;
  });
}

/// A target may have values of a type that it cannot keep in private memory.
bool can_be_in_memory(const Function& function, Type type) {
  return type != Type::Ref && !function.lowered.contains(is_float(type) ? Op::Fmul : Op::Iand, type, type);
}

std::vector<Value> find_wide_locals(const Function& function) {
  const CarriedLocals carried(function);
  const Jumps jumps(function);
  Table<Value, u32> passes(function.size()), uses(function.size());
  u64 total = 0;
  const auto pass = [&](std::span<const Value> locals, size_t jump_count) {
    for (const Value local : locals) passes[local] += jump_count;
    total += locals.size() * jump_count;
  };
  for_each_instruction(function, [&](Value value) {
    const Inst& inst = function[value];
    if (inst.op == Op::Get || inst.op == Op::Set) ++uses[inst.local()];
    if (has(inst.op, kConstruct)) pass(carried.results(value), inst.exit_count);
    if (inst.op == Op::Loop) pass(carried.params(value), jumps.repeats(value).size());
  });
  std::vector<Value> wide;
  if (total <= kHarmlessPasses + function.size()) return wide;
  for (const Value value : function.values())
    if (passes[value] > kPassesForEachUse * uses[value] && can_be_in_memory(function, function.type(value)))
      wide.push_back(value);
  return wide;
}

class Pinner : public Rewriter {
 public:
  Pinner(const Function& source, Builder& builder, const Table<Value, VariableId>& variables)
      : Rewriter(source, builder), variables_(variables) {}

 private:
  void rewrite(Value value) override {
    const Inst& inst = in[value];
    if (variables_[value]) {
      bind(value, b.emit(Op::Temporary, Type::Ref, {}, variables_[value].index));
      return store(value, inst.operand());
    }
    if ((inst.op != Op::Get && inst.op != Op::Set) || !variables_[inst.local()]) return copy(value);
    if (inst.op == Op::Set) return store(inst.local(), inst.stored());
    bind(value, b.emit(Op::Load, inst.type, {map(inst.local())}));
  }

  void store(Value local, Value value) { b.emit(Op::Store, Type::Void, {map(local), map(value)}); }

  const Table<Value, VariableId>& variables_;
};

}  // namespace

bool pin_wide_locals(Module& module, Function& function) {
  if (!has_wide_or_deep_constructs(function) || !has_locals(function)) return false;
  const std::vector<Value> wide = find_wide_locals(function);
  if (wide.empty()) return false;
  std::array<DataTypeId, kTypeCount> types;
  Table<Value, VariableId> variables(function.size());
  for (const Value local : wide) {
    DataTypeId& type = types[static_cast<u32>(function.type(local))];
    if (!type) type = module.types.add({.scalar = function.type(local)});
    variables[local] = module.variables.add({.storage = Storage::Temporary, .type = type, .is_pinned = true});
  }
  rebuild<Pinner>(function, {}, variables);
  return true;
}

}  // namespace weft::opt

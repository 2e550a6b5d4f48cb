// Gives each scalar of a private variable its own local, where every access says which scalar it means.
#include <algorithm>

#include "opt/memory/variables.h"
#include "opt/rebuild.h"
#include "opt/structure.h"

namespace weft::opt {
namespace {

using namespace ir;

using ObjectId = Id<struct SplitObjectTag>;

constexpr u32 kMaxSplitScalars = 4096;
constexpr u32 kMaxStructRounds = 4;

/// A private variable, or one temporary.
struct Object {
  const Variable* variable = nullptr;
  bool is_split = false;
  std::vector<Type> scalars;  // Void where nothing reads or writes one
};

/// What a ref names: scalar `first + index * stride` of an object, and those after it that its type covers.
struct Slots {
  ObjectId object;
  DataTypeId type;
  u32 first = 0;
  Value index;  // the one run-time index, if there is one
  u32 stride = 0;
  u32 choices = 1;  // none where a constant index is out of bounds
};

class SplitPlan {
 public:
  SplitPlan(const Module& module, const Function& function, const ScalarCounts& counts, Splitting splitting,
            const Table<VariableId, u8>& is_own)
      : module_(module),
        function_(function),
        counts_(counts),
        splitting_(splitting),
        is_own_(is_own),
        slots_ids_(function.size()),
        variable_objects_(module.variables.size()) {
    for_each_instruction(function, [&](Value value) { visit(value); });
  }

  const Slots* slots_of(Value ref) const { return slots_ids_[ref] ? &slots_[slots_ids_[ref]] : nullptr; }
  bool has_work() const {
    return folds_tables_ || std::any_of(objects.begin(), objects.end(), [](const Object& o) { return o.is_split; });
  }

  Table<ObjectId, Object> objects;

 private:
  using SlotsId = Id<Slots>;

  void visit(Value value) {
    const Inst& inst = function_[value];
    if (const Variable* variable = variable_of(module_, inst)) {
      if (is_private(variable->storage)) add_root(value, *variable);
      return;
    }
    for (size_t i = 0; i < inst.args.size(); ++i) {
      const Slots* slots = slots_of(inst.args[i]);
      if (slots != nullptr && (i != 0 || !follow(value, *slots))) objects[slots->object].is_split = false;
    }
  }

  void add_root(Value root, const Variable& variable) {
    const VariableId id(function_[root].imm);
    const bool is_temporary = function_[root].op == Op::Temporary;
    const u32 count = counts_.of(variable.type);
    if (count == ScalarCounts::kMany) return;
    if (is_temporary || !variable_objects_[id]) {
      const bool is_split = variable.table.empty() && !variable.is_pinned && count <= kMaxSplitScalars &&
                            (is_temporary || is_own_[id] != 0);
      variable_objects_[id] = objects.add({&variable, is_split, std::vector<Type>(is_split ? count : 0)});
    }
    slots_ids_[root] = slots_.add({variable_objects_[id], variable.type});
  }

  /// Returns false for a use that needs the object to be in memory.
  bool follow(Value user, const Slots& slots) {
    const Inst& inst = function_[user];
    if (is_step(inst.op)) return follow_step(user, slots);
    if (inst.op != Op::Load && inst.op != Op::Store) return false;
    const Type type = inst.op == Op::Load ? inst.type : function_.type(inst.stored());
    if (type != module_.types[slots.type].scalar) return false;
    if (slots.index && function_.lowered.contains(Op::Bcsel, Type::Bool, type)) return false;

    Object& object = objects[slots.object];
    folds_tables_ |= !object.variable->table.empty() && !slots.index && inst.op == Op::Load;
    for (u32 i = 0; object.is_split && i < slots.choices; ++i) object.scalars[slots.first + i * slots.stride] = type;
    return true;
  }

  bool follow_step(Value user, Slots slots) {
    const Inst& inst = function_[user];
    const Step step = inst.as<Step>();
    const DataType& parent = module_.types[step.parent];
    if (counts_.of(step.parent) != counts_.of(slots.type)) return false;
    if (inst.op == Op::Member) {
      slots.first += counts_.before(step);
      slots.type = parent.members[step.index].type;
    } else {
      slots.type = parent.element;
      if (!follow_index(slots, inst.index(), step.parent)) return false;
    }
    slots_ids_[user] = slots_.add(slots);
    return true;
  }

  bool follow_index(Slots& slots, Value index, DataTypeId array) const {
    const u32 length = length_of(module_, array);
    const std::optional<u64> known = function_.constant(index);
    if (slots.choices == 0 || (known && *known >= length)) {
      slots.choices = 0;
    } else if (known) {
      slots.first += *known * counts_.of(slots.type);
    } else {
      if (splitting_ != Splitting::SmallArraysToo || slots.index || !counts_.is_selectable(array)) return false;
      slots.index = index;
      slots.stride = counts_.of(slots.type);
      slots.choices = length;
    }
    return true;
  }

  const Module& module_;
  const Function& function_;
  const ScalarCounts& counts_;
  Splitting splitting_;
  const Table<VariableId, u8>& is_own_;
  Table<Value, SlotsId> slots_ids_;
  Table<SlotsId, Slots> slots_;
  Table<VariableId, ObjectId> variable_objects_;
  bool folds_tables_ = false;
};

class Splitter : public Rewriter {
 public:
  Splitter(const Function& source, Builder& builder, const Module& module, const SplitPlan& plan)
      : Rewriter(source, builder), module_(module), plan_(plan), locals_(plan.objects.size()) {
    for (const ObjectId id : plan.objects.ids())
      if (plan.objects[id].is_split && plan.objects[id].variable->storage == Storage::Private) declare(id);
  }

 private:
  void rewrite(Value value) override {
    const Inst& inst = in[value];
    const bool is_access = inst.op == Op::Load || inst.op == Op::Store;
    const Slots* slots = plan_.slots_of(is_access ? inst.ref() : value);
    if (slots == nullptr) return copy(value);

    const Object& object = plan_.objects[slots->object];
    if (!object.is_split) {
      const bool is_known = inst.op == Op::Load && !object.variable->table.empty() && !slots->index;
      return is_known ? bind(value, table_entry(*object.variable, *slots, inst.type)) : copy(value);
    }
    if (inst.op == Op::Temporary) declare(slots->object);
    if (inst.op == Op::Load) bind(value, load(*slots, inst.type));
    if (inst.op == Op::Store) store(*slots, map(inst.stored()));
  }

  void declare(ObjectId id) {
    locals_[id].clear();
    for (const Type type : plan_.objects[id].scalars)
      locals_[id].push_back(type == Type::Void ? Value() : b.local(b.constant(type, 0)));
  }

  Value table_entry(const Variable& variable, const Slots& slots, Type type) {
    if (slots.choices == 0 || slots.first >= variable.table.size()) return b.constant(type, 0);
    const SpecId id = variable.table[slots.first];
    const SpecValue& entry = module_.spec_values[id];
    return entry.op == Op::Const ? b.constant(type, entry.bits) : b.emit(Op::Spec, type, {}, id.index);
  }

  Value local_at(const Slots& slots, u32 choice) const {
    return locals_[slots.object][slots.first + choice * slots.stride];
  }

  Value choose(const Slots& slots, u32 choice, Value chosen, Value otherwise) {
    return b.alu(Op::Bcsel, {b.alu(Op::Ieq, {map(slots.index), b.word(choice)}), chosen, otherwise});
  }

  Value load(const Slots& slots, Type type) {
    Value loaded = b.constant(type, 0);
    for (u32 i = 0; i < slots.choices; ++i) {
      const Value held = b.get(local_at(slots, i));
      loaded = slots.index ? choose(slots, i, held, loaded) : held;
    }
    return loaded;
  }

  void store(const Slots& slots, Value stored) {
    for (u32 i = 0; i < slots.choices; ++i) {
      const Value local = local_at(slots, i);
      b.set(local, slots.index ? choose(slots, i, stored, b.get(local)) : stored);
    }
  }

  const Module& module_;
  const SplitPlan& plan_;
  Table<ObjectId, std::vector<Value>> locals_;
};

/// Calls `visit` with each private variable that `function` names.
template <class Visit>
void for_each_private_variable(const Module& module, const Function& function, const Visit& visit) {
  for (const Value value : function.values())
    if (const Variable* variable = variable_of(module, function[value]); variable && is_private(variable->storage))
      visit(VariableId(function[value].imm));
}

bool split_into_locals(Module& module, Splitting splitting) {
  // A private variable outlives a call, so it can become locals only if the entry point alone names it.
  Table<VariableId, u8> is_own(module.variables.size(), 1);
  std::vector<FunctionId> candidates;
  for (const FunctionId id : module.functions.ids()) {
    for_each_private_variable(module, module.functions[id], [&](VariableId variable) {
      if (id != module.entry) is_own[variable] = 0;
      if (candidates.empty() || candidates.back() != id) candidates.push_back(id);
    });
  }
  if (candidates.empty()) return false;

  const ScalarCounts counts(module);
  bool changed = false;
  for (const FunctionId id : candidates) {
    for (u32 round = 0; round < kMaxStructRounds && split_structs(module, module.functions[id], counts, is_own);
         ++round)
      changed = true;
    const SplitPlan plan(module, module.functions[id], counts, splitting, is_own);
    if (!plan.has_work()) continue;
    rebuild<Splitter>(module.functions[id], {}, module, plan);
    changed = true;
  }
  return changed;
}

}  // namespace

bool split_variables(Module& module, Splitting splitting) {
  bool changed = split_into_locals(module, splitting);
  for (Function& function : module.functions) changed |= pin_wide_locals(module, function);
  return changed;
}

}  // namespace weft::opt

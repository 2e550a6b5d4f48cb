// Scalar replacement of aggregates, one level at a time, for the structs that cannot become locals all at once.
#include <map>

#include "opt/memory/variables.h"
#include "opt/rebuild.h"

namespace weft::opt {
namespace {

using namespace ir;

constexpr u32 kLargeStruct = 16;  // in scalars

/// The members that are used of each variable that can be split, and the variables that are to stand for them.
using MemberVariables = std::map<VariableId, std::map<u32, VariableId>>;

MemberVariables find_used_members(const Module& module, const Function& function, const ScalarCounts& counts,
                                  const Table<VariableId, u8>& is_own) {
  MemberVariables found;
  for (const Value value : function.values()) {
    const Variable* variable = variable_of(module, function[value]);
    if (variable == nullptr || !is_private(variable->storage) || variable->is_zeroed || !variable->table.empty())
      continue;
    const VariableId id(function[value].imm);
    if (module.types[variable->type].kind == DataType::Kind::Struct && counts.of(variable->type) > kLargeStruct &&
        (variable->storage == Storage::Temporary || is_own[id] != 0))
      found[id];
  }
  if (found.empty()) return found;

  for (const Value value : function.values()) {
    const Inst& user = function[value];
    for (const Value arg : user.args) {
      const Variable* variable = variable_of(module, function[arg]);
      const auto members = variable != nullptr ? found.find(VariableId(function[arg].imm)) : found.end();
      if (members == found.end()) continue;
      if (user.op == Op::Member && user.as<Step>().parent == variable->type) {
        members->second[user.as<Step>().index];
      } else {
        found.erase(members);
      }
    }
  }
  return found;
}

class StructSplitter : public Rewriter {
 public:
  StructSplitter(const Function& source, Builder& builder, const Module& module, const MemberVariables& members)
      : Rewriter(source, builder), members_(members) {
    for (const auto& split : members)
      if (module.variables[split.first].storage == Storage::Private) declare(split.first, Value());
  }

 private:
  void rewrite(Value value) override {
    const Inst& inst = in[value];
    if (is_split(inst)) return inst.op == Op::Temporary ? declare(VariableId(inst.imm), value) : void();
    if (inst.op != Op::Member || !is_split(in[inst.ref()])) return copy(value);
    const Inst& root = in[inst.ref()];
    const VariableId member = members_.at(VariableId(root.imm)).at(inst.as<Step>().index);
    bind(value, temporaries_.at({root.op == Op::Temporary ? inst.ref() : Value(), member}));
  }

  bool is_split(const Inst& inst) const {
    return info(inst.op).imm == Imm::Variable && members_.contains(VariableId(inst.imm));
  }

  void declare(VariableId whole, Value root) {
    for (const auto& [index, member] : members_.at(whole))
      temporaries_[{root, member}] = b.emit(Op::Temporary, Type::Ref, {}, member.index);
  }

  const MemberVariables& members_;
  std::map<std::pair<Value, VariableId>, Value> temporaries_;  // by the old temporary, if it was one
};

}  // namespace

bool split_structs(Module& module, Function& function, const ScalarCounts& counts,
                   const Table<VariableId, u8>& is_own) {
  MemberVariables split = find_used_members(module, function, counts, is_own);
  if (split.empty()) return false;
  for (auto& [whole, members] : split) {
    for (auto& [index, variable] : members) {
      const Member& member = module.types[module.variables[whole].type].members[index];
      variable = module.variables.add({.name = member.name, .storage = Storage::Temporary, .type = member.type});
    }
  }
  rebuild<StructSplitter>(function, {}, module, split);
  return true;
}

}  // namespace weft::opt

// Argument promotion. GLSL passes every argument as a pointer to the caller's copy, and a function with a pointer
// param has to be inlined. Here the scalars go in as arguments, and come back as results if the callee may write them:
//
//   call f(ref t)   =>   y = call f(load t); store t, y        f(ref p) { ... }   =>   f(x) { p = temporary; ... }
//
// A param that always names one variable, as a sampler's often does, is replaced by that variable.
#include <algorithm>

#include "ir/call_graph.h"
#include "opt/paths.h"
#include "opt/rebuild.h"

namespace weft::opt {
namespace {

using namespace ir;

constexpr u32 kMaxPassedScalars = 64;

/// What becomes of one param.
struct Passing {
  Op root = Op::Param;  // stays as it is; or it becomes this variable, or a temporary like it
  VariableId variable;
  bool is_written = false;
};

struct Signature {
  std::vector<Passing> params;
  bool is_called = false;
  bool changes = false;
};

using Signatures = Table<FunctionId, Signature>;

void append_scalar_types(const Module& module, DataTypeId id, std::vector<Type>& types) {
  const DataType& type = module.types[id];
  if (type.scalar != Type::Void) return types.push_back(type.scalar);
  for (const Member& member : type.members) append_scalar_types(module, member.type, types);
  for (u32 i = 0; i < length_of(module, id); ++i) append_scalar_types(module, type.element, types);
}

class SignaturePlanner {
 public:
  explicit SignaturePlanner(const Module& module)
      : signatures(module.functions.size()), module_(module), counts_(module) {
    const CallGraph graph(module);
    const std::vector<FunctionId> callers_first(graph.callees_first().rbegin(), graph.callees_first().rend());
    for (const FunctionId id : callers_first) {
      const Function& function = module.functions[id];
      if (signatures[id].changes) find_writes(function, signatures[id]);
      for (const Value value : function.values())
        if (function[value].op == Op::Call) note_call(id, function[value]);
    }
  }

  Signatures signatures;

 private:
  Passing passing_of(FunctionId caller, Value arg) const {
    const Function& function = module_.functions[caller];
    const Inst& inst = function[arg];
    if (inst.type != Type::Ref) return {};
    if (info(inst.op).imm == Imm::Variable) return {inst.op, VariableId(inst.imm)};
    const u32 position = arg.index - function.params().first.index;
    if (!signatures[caller].changes || position >= function.params().size()) return {};
    return {signatures[caller].params[position].root, signatures[caller].params[position].variable};
  }

  void note_call(FunctionId caller, const Inst& call) {
    const FunctionId callee(call.imm);
    Signature& signature = signatures[callee];
    if (!std::exchange(signature.is_called, true)) {
      for (const Value arg : call.args) signature.params.push_back(passing_of(caller, arg));
      signature.changes = std::ranges::any_of(signature.params, [](Passing it) { return it.root != Op::Param; }) &&
                          std::ranges::count(module_.functions[callee].result_types, Type::Ref) == 0;
    }
    for (size_t i = 0; signature.changes && i < call.args.size(); ++i) {
      const Value arg = call.args[i];
      if (module_.functions[caller].type(arg) != Type::Ref) continue;
      signature.changes = can_serve(signature.params[i], passing_of(caller, arg)) &&
                          std::count(call.args.begin(), call.args.end(), arg) == 1;
    }
  }

  bool can_serve(Passing planned, Passing given) const {
    if (given.root == Op::Param || given.root != planned.root) return false;
    if (given.root == Op::Variable) return given.variable == planned.variable;
    const DataTypeId type = module_.variables[given.variable].type;
    return type == module_.variables[planned.variable].type && counts_.of(type) <= kMaxPassedScalars;
  }

  static void find_writes(const Function& function, Signature& signature) {
    for (const Value value : function.values()) {
      const Inst& inst = function[value];
      if (inst.op == Op::Load || is_step(inst.op)) continue;
      for (const Value arg : inst.args) {
        const u32 position = root_of(function, arg).index - function.params().first.index;
        if (position < signature.params.size()) signature.params[position].is_written = true;
      }
    }
  }

  const Module& module_;
  const ScalarCounts counts_;
};

class Promoter : public Rewriter {
 public:
  Promoter(const Function& source, Builder& builder, const Module& module, const Signatures& signatures)
      : Rewriter(source, builder), module_(module), signatures_(signatures) {}

  /// `variables` describes each param that becomes a temporary.
  Function run_with(const Signature& signature, std::span<const VariableId> variables) {
    std::vector<Value> args;
    u32 next = 0;
    for (size_t i = 0; i < signature.params.size(); ++i) {
      const Op root = signature.params[i].root;
      args.push_back(root == Op::Param ? b.function().params()[next++]
                                       : b.emit(root, Type::Ref, {}, variables[i].index));
      if (root == Op::Temporary) store_all(args.back(), signature.params[i], b.function().params(), next);
    }
    std::vector<Value> results = run_inline(args);
    for (size_t i = 0; i < args.size(); ++i)
      if (comes_back(signature.params[i])) load_all(args[i], signature.params[i], results);
    b.exit(Function::kBlock, results);
    b.function().name = in.name;
    b.function().result_types = result_types(in, signature);
    return b.finish();
  }

 private:
  static bool comes_back(Passing passing) { return passing.root == Op::Temporary && passing.is_written; }
  DataTypeId type_of(Passing passing) const { return module_.variables[passing.variable].type; }

  std::vector<Type> result_types(const Function& function, const Signature& signature) const {
    std::vector<Type> types = function.result_types;
    for (const Passing passing : signature.params)
      if (comes_back(passing)) append_scalar_types(module_, type_of(passing), types);
    return types;
  }

  void rewrite(Value value) override {
    const Inst& call = in[value];
    if (call.op != Op::Call || !signatures_[FunctionId(call.imm)].changes) return copy(value);
    const Signature& signature = signatures_[FunctionId(call.imm)];
    std::vector<Value> args;
    for (size_t i = 0; i < call.args.size(); ++i) {
      if (signature.params[i].root == Op::Param) args.push_back(map(call.args[i]));
      if (signature.params[i].root == Op::Temporary) load_all(map(call.args[i]), signature.params[i], args);
    }
    const ValueRange results = b.emit_with_results({.op = Op::Call, .imm = call.imm, .args = args},
                                                   result_types(module_.functions[FunctionId(call.imm)], signature));
    u32 next = call.results.size();
    bind(call.results, {results.first, next});
    for (size_t i = 0; i < call.args.size(); ++i)
      if (comes_back(signature.params[i])) store_all(map(call.args[i]), signature.params[i], results, next);
  }

  template <class Visit>
  void for_each_scalar(Value ref, DataTypeId id, const Visit& visit) {
    const DataType& type = module_.types[id];
    if (type.scalar != Type::Void) return visit(ref, type.scalar);
    for (u32 i = 0; i < type.members.size(); ++i)
      for_each_scalar(b.emit(Op::Member, Type::Ref, {ref}, to_imm(Step{id, i})), type.members[i].type, visit);
    for (u32 i = 0; i < length_of(module_, id); ++i)
      for_each_scalar(b.emit(Op::Element, Type::Ref, {ref, b.word(i)}, to_imm(Step{id})), type.element, visit);
  }

  void load_all(Value ref, Passing passing, std::vector<Value>& values) {
    for_each_scalar(ref, type_of(passing),
                    [&](Value at, Type type) { values.push_back(b.emit(Op::Load, type, {at})); });
  }

  void store_all(Value ref, Passing passing, ValueRange values, u32& next) {
    for_each_scalar(ref, type_of(passing), [&](Value at, Type) {
      b.emit(Op::Store, Type::Void, {at, values[next++]});
    });
  }

  const Module& module_;
  const Signatures& signatures_;
};

Function promote(Module& module, FunctionId id, const Signatures& signatures) {
  const Function& source = module.functions[id];
  const Signature& signature = signatures[id];
  if (!signature.changes) {
    Builder builder = Rewriter::builder_like(source);
    return Promoter(source, builder, module, signatures).run();
  }
  std::vector<Type> params;
  std::vector<VariableId> variables;
  for (const Passing passing : signature.params) {
    if (passing.root == Op::Param) params.push_back(source.type(source.params()[variables.size()]));
    variables.push_back(passing.variable);
    if (passing.root != Op::Temporary) continue;
    const DataTypeId type = module.variables[passing.variable].type;
    append_scalar_types(module, type, params);
    variables.back() = module.variables.add({.storage = Storage::Temporary, .type = type});
  }
  Builder builder(params, source.size());
  builder.function().lowered = source.lowered;
  return Promoter(source, builder, module, signatures).run_with(signature, variables);
}

}  // namespace

bool pass_by_value(Module& module) {
  const Signatures signatures = SignaturePlanner(module).signatures;
  if (std::none_of(signatures.begin(), signatures.end(), [](const Signature& it) { return it.changes; })) return false;
  // Each is made from the old result types of its callees. One that nothing calls is left for the inliner to drop.
  Table<FunctionId, Function> functions;
  for (const FunctionId id : module.functions.ids())
    functions.add(signatures[id].is_called || id == module.entry ? promote(module, id, signatures)
                                                                 : Builder().finish());
  module.functions = std::move(functions);
  return true;
}

}  // namespace weft::opt

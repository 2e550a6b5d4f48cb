// A callable is a kernel of one subgroup, and a range kernel an ordinary one. Both take their arguments as push
// constants, one to a slot.
#include "base/fail.h"
#include "base/float_mode.h"
#include "engine.h"
#include "lang/scope.h"
#include "runtime/kernel.h"
#include "runtime/program.h"
#include "weft/jit/compile.h"

namespace weft::jit::detail {

struct RangeCode {
  runtime::Kernel kernel;
  std::size_t max_count;
};

namespace {

using ir::Op;
using ir::Type;

static_assert(sizeof(Frame) == sizeof(abi::Launch) && offsetof(Frame, slots) == offsetof(abi::Launch, push));

constexpr u32 kRangeGroupSize = 256;

/// The module around a body.
class Wrapper {
 public:
  Wrapper(u32 group_size, const Options& options) {
    module_.workgroup_size[0] = module_.literal(group_size);
    b.function().name = "main";
    b.float_flags = options.fast_math ? ir::kAllLiberties : 0;
    scope.has_far_indices = true;
  }

  /// Reads every slot: the first as `own`, and the others as `params`.
  std::vector<Handle> read_slots(ScalarType own, std::initializer_list<ScalarType> params) {
    std::vector<Type> types{scope.type_of(own)};
    for (const ScalarType param : params) types.push_back(scope.type_of(param));
    const ir::DataTypeId block = describe_slots(types);
    const ir::VariableId variable =
        module_.variables.add({.name = "arguments", .storage = ir::Storage::Push, .type = block});
    const ir::Value root = b.emit(Op::Variable, Type::Ref, {}, variable.index);

    std::vector<Handle> handles;
    for (u32 i = 0; i < types.size(); ++i) {
      const ir::Value ref = b.emit(Op::Member, Type::Ref, {root}, ir::to_imm(ir::Step{block, i}));
      const ir::Value held = b.emit(Op::Load, as_stored(types[i]), {ref}, 0, ir::kInvariant);
      handles.push_back(scope.handle_of(types[i] == Type::Bool ? b.alu(Op::Ine, {held, b.word(0)}) : held));
    }
    return handles;
  }

  void store_result(Handle address, Handle result) {
    ir::Value value = scope.value_of(result);
    if (b.type(value) == Type::Bool) value = b.alu(Op::B2i, Type::I32, {value});
    store({address, scope.handle_of(b.word(0))}, scope.handle_of(b.boolean(true)), scope.handle_of(value));
  }

  ir::Module finish() {
    module_.entry = module_.functions.add(b.finish());
    return std::move(module_);
  }

  ir::Builder b;
  lang::Scope scope{b};

 private:
  static Type as_stored(Type type) { return type == Type::Bool ? Type::I32 : type; }

  ir::DataTypeId describe_slots(std::span<const Type> types) {
    ir::DataType block{.kind = ir::DataType::Kind::Struct, .has_layout = true, .is_block = true};
    for (const Type type : types)
      block.members.push_back({.type = module_.types.add({.scalar = as_stored(type)}),
                               .offset = static_cast<u32>(block.members.size() * sizeof(u64))});
    return module_.types.add(std::move(block));
  }

  ir::Module module_;
};

/// Stands in for machine code that cannot be called as it is.
void run_program(const Frame* frame, void* program, u32 /*first_x*/, u32 /*end_x*/, u32 /*y*/, u32 /*z*/) {
  const FloatMode mode;
  abi::Launch launch;
  std::memcpy(launch.push.data(), frame->slots, sizeof frame->slots);
  static_cast<const runtime::Program*>(program)->run(launch, 0, 1, 0, 0);
}

/// The usual caller is in the default mode already, and pays only for finding that out.
void run_in_default_mode(const Frame* frame, void* code, u32 first_x, u32 end_x, u32 y, u32 z) {
  const auto entry = reinterpret_cast<decltype(FunctionCode::entry)>(code);
  if (FloatMode::is_default()) return entry(frame, nullptr, first_x, end_x, y, z);
  const FloatMode mode;
  entry(frame, nullptr, first_x, end_x, y, z);
}

}  // namespace

FunctionCode compile_function(std::initializer_list<ScalarType> params, const Writer& writer, const Options& options) {
  const FloatMode mode;  // Folding computes on this CPU.
  Wrapper wrapper(options.lanes, options);
  const std::vector<Handle> slots = wrapper.read_slots({Kind::Pointer, 64}, params);
  if (const Handle result = writer(slots.data() + 1); result.function != 0) wrapper.store_result(slots[0], result);

  const bool has_floats = wrapper.b.function().contains([](const ir::Inst& inst) { return is_float(inst.type); });
  const std::shared_ptr<runtime::Program> program = runtime::make_program(
      wrapper.finish(), {.subgroup_size = options.lanes, .runs_one_group = true}, api::engine_for(options.engine));
  const auto entry = program->bare_entry();
  if (entry == nullptr) return {run_program, program.get(), program};
  if (has_floats) return {run_in_default_mode, reinterpret_cast<void*>(entry), program};
  return {reinterpret_cast<decltype(FunctionCode::entry)>(entry), nullptr, program};
}

std::shared_ptr<const RangeCode> compile_range(std::initializer_list<ScalarType> params, const Writer& writer,
                                               std::size_t max_count, const Options& options) {
  const FloatMode mode;
  Wrapper wrapper(kRangeGroupSize, options);
  ir::Builder& b = wrapper.b;
  std::vector<Handle> slots = wrapper.read_slots({Kind::Unsigned, 32}, params);
  const ir::Value index = b.emit(Op::GlobalId, Type::I32);
  b.begin_if(b.alu(Op::Ult, {index, wrapper.scope.value_of(slots[0])}));
  slots[0] = wrapper.scope.handle_of(index);
  wrapper.scope.bounded_index = index;
  wrapper.scope.index_bound = max_count;
  writer(slots.data());
  b.end();
  return std::make_shared<RangeCode>(RangeCode{
      runtime::Kernel(wrapper.finish(), {.subgroup_size = options.lanes}, api::engine_for(options.engine)), max_count});
}

void run_range(const RangeCode& code, std::size_t count, const Frame& frame) {
  if (count > code.max_count)
    fail_limit("a range of {} is past this kernel's limit of {}; run it in parts", count, code.max_count);
  abi::Launch launch{.group_count = {static_cast<u32>((count + kRangeGroupSize - 1) / kRangeGroupSize), 1, 1}};
  std::memcpy(launch.push.data(), frame.slots, sizeof frame.slots);
  code.kernel.dispatch(launch);
}

}  // namespace weft::jit::detail

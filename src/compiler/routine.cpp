// A routine is compiled as a kernel of one vector, which loads its arguments from the call's block and stores its
// results there. Passing them in registers would save little: a call clobbers every vector register, so a caller that
// makes several keeps its values in memory anyway, and the callee reads the block through memory operands.
#include "compiler/routine.h"

#include <cstddef>
#include <mutex>
#include <optional>

#include "base/fail.h"
#include "base/float_mode.h"
#include "compiler/compile.h"
#include "compiler/pipeline.h"
#include "interp/interpreter.h"
#include "ir/rewriter.h"

namespace weft::compiler {
namespace {

void check_signature(const ir::Function& function, ir::RoutineCall call) {
  using ir::Type;
  const auto is_word = [](Type type) { return type == Type::I32 || type == Type::F32; };
  const ir::ValueRange params = function.params();
  bool fits = !params.empty() && function.type(params[0]) == Type::Bool &&
              params.size() <= 1 + abi::kMaxRoutineValues && function.result_types.size() <= abi::kMaxRoutineValues;
  for (u32 i = 1; fits && i < params.size(); ++i)
    fits = is_word(function.type(params[i])) || (function.type(params[i]) == Type::I64 && call.is_uniform(i - 1));
  for (const Type type : function.result_types) fits &= is_word(type);
  if (!fits) fail_internal("`{}` does not have the signature of a routine", function.name);
}

/// Machine code is given the block in place of its launch. The interpreter needs a real one.
enum class BlockPlace : u8 { IsLaunch, InWork };

u32 invocations_of(ir::RoutineCall call, u32 lanes) {
  return call.serves_batch != 0 ? abi::Batch::kLanesAtOnce : lanes;
}

ir::Module as_kernel(const ir::Function& function, ir::RoutineCall call, u32 lanes, BlockPlace place) {
  using ir::Op, ir::Type, ir::Value;
  ir::Builder b({}, function.size() + 64);
  const auto load = [&](Type type, Value base, Value offset) {
    const ir::Access access{.space = ir::Space::Constant, .bytes = static_cast<u8>(byte_size(type))};
    return b.emit(Op::LoadAt, type, {base, offset, b.boolean(true)}, to_imm(access), ir::kInvariant);
  };
  Value block = b.emit(Op::LaunchBase, Type::I64);
  if (place == BlockPlace::InWork) block = load(Type::I64, block, b.word(offsetof(abi::Launch, work)));
  const Value own_word = b.alu(Op::Ishl, {b.emit(Op::LocalIndex, Type::I32), b.word(2)});
  const auto in_lane = [&](u32 slot) { return b.alu(Op::Iadd, {own_word, b.word(slot)}); };

  const abi::CallBlock layout{lanes, function.params().size() - 1};
  std::vector<Value> arguments{b.alu(Op::Ilt, {load(Type::I32, block, in_lane(abi::CallBlock::mask())), b.word(0)})};
  for (u32 i = 0; i < layout.argument_count; ++i) {
    const u32 slot = layout.argument(i);
    arguments.push_back(
        load(function.type(function.params()[1 + i]), block, call.is_uniform(i) ? b.word(slot) : in_lane(slot)));
  }
  const std::vector<Value> results = ir::Rewriter(function, b).run_inline(arguments);
  for (u32 i = 0; i < results.size(); ++i)
    b.emit(Op::StoreAt, Type::Void, {block, in_lane(layout.result(i)), b.boolean(true), results[i]},
           to_imm(ir::Access{}));

  ir::Module module;
  module.workgroup_size = {module.literal(invocations_of(call, lanes)), module.literal(1), module.literal(1)};
  module.entry = module.functions.add(b.finish());
  module.main().name = function.name;
  return module;
}

// A routine is written as it should run, so the passes that look for slack would only cost time.
opt::Options options_for(u32 lanes) {
  return {.subgroup_size = lanes, .runs_one_group = true, .skip = {"split", "unroll", "forward"}};
}

}  // namespace

struct Routine::State : abi::Routine {
  ir::Function function;
  ir::RoutineCall call;
  std::shared_ptr<const void> memory;
  mutable std::once_flag is_planned;
  mutable std::optional<interp::Interpreter> interpreter;

  Code compile(bool wants_listing) const {
    const FloatMode mode;  // Folding computes on this CPU.
    const u32 lanes = native_lanes();
    Code made = compile_callee(as_kernel(function, call, lanes, BlockPlace::IsLaunch),
                               options_for(invocations_of(call, lanes)), wants_listing);
    if (made.scratch_bytes != 0) fail_internal("the routine `{}` needs scratch memory", function.name);
    return made;
  }

  static void run_interpreted(const abi::Routine& routine, std::byte* block) {
    const auto& state = static_cast<const State&>(routine);
    std::call_once(state.is_planned, [&] {
      ir::Module module = as_kernel(state.function, state.call, kInterpretedLanes, BlockPlace::InWork);
      prepare_for_interpreter(module, options_for(kInterpretedLanes));
      state.interpreter.emplace(std::move(module));
    });
    state.interpreter->run({.group_count = {1, 1, 1}, .work = block});
  }
};

Routine::Routine(ir::Function function, ir::RoutineCall call) : state_(std::make_unique<State>()) {
  check_signature(function, call);
  state_->function = std::move(function);
  state_->call = call;
  state_->interpret = State::run_interpreted;
  if (!is_supported()) return;
  Code code = state_->compile(false);
  state_->memory = std::move(code.memory);
  state_->code = reinterpret_cast<const void*>(code.entry);
}

Routine::~Routine() = default;

const abi::Routine* Routine::address() const { return state_.get(); }
std::string Routine::listing() const { return state_->compile(true).listing; }

}  // namespace weft::compiler

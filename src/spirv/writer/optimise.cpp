// From SPIR-V to SPIR-V.
#include "compiler/pipeline.h"
#include "lower/expand.h"
#include "opt/rebuild.h"
#include "opt/rounding.h"
#include "spirv/writer/assembler.h"
#include "spirv/writer/write.h"

namespace weft::spirv {
namespace {

/// Vulkan has these only on 32 bits.
bool is_word_only(ir::Op op) {
  return op == ir::Op::BitCount || op == ir::Op::BitfieldReverse || op == ir::Op::FindLsb || op == ir::Op::UfindMsb ||
         op == ir::Op::IfindMsb || op == ir::Op::UbitfieldExtract || op == ir::Op::IbitfieldExtract ||
         op == ir::Op::BitfieldInsert;
}

/// Marks as lowered each op that the module's capabilities do not allow, so that no rule brings one in. The moves and
/// conversions that it already has stay.
void forbid_new_capabilities(ir::Module& module) {
  std::array<bool, ir::kTypeCount> is_allowed{};
  for (u32 type = 0; type < ir::kTypeCount; ++type)
    is_allowed[type] = has_arithmetic(module.preamble, static_cast<ir::Type>(type));
  ir::OpSet present;
  for (const ir::Function& function : module.functions)
    for (const ir::Value value : function.values())
      present.insert(function[value].op, function.source_type(function[value].args), function.type(value));

  ir::OpSet forbidden;
  for (u32 number = 0; number < ir::kOpCount; ++number) {
    const auto op = static_cast<ir::Op>(number);
    if (!ir::has(op, ir::kAlu) || op == ir::Op::Bcsel) continue;
    forbidden.insert_if(op, [&](ir::Type source, ir::Type result) {
      const bool is_legal = is_allowed[static_cast<u32>(source)] && is_allowed[static_cast<u32>(result)];
      return !is_legal && !present.contains(op, source, result);
    });
  }
  for (ir::Function& function : module.functions) function.lowered.merge(forbidden);
}

bool has_dot_of_bytes(const ir::Preamble& preamble) {
  const auto has = [&](u32 capability) { return has_capability(preamble, capability); };
  const bool takes_vectors = has(spv::CapabilityDotProductInput4x8Bit) ||
                             (has(spv::CapabilityDotProductInputAll) && has_arithmetic(preamble, ir::Type::I8));
  return has(spv::CapabilityDotProduct) && (takes_vectors || has(spv::CapabilityDotProductInput4x8BitPacked));
}

void lower_missing_instructions(ir::Module& module) {
  ir::OpSet ops;
  for (u32 number = 0; number < ir::kOpCount; ++number)
    if (const auto op = static_cast<ir::Op>(number); is_word_only(op))
      ops.insert_if(op, [](ir::Type source, ir::Type) { return source != ir::Type::I32; });
  ops.insert(ir::Op::Mix2x16);
  if (!has_dot_of_bytes(module.preamble))
    for (const ir::Op op : {ir::Op::Sdot4x8, ir::Op::Udot4x8, ir::Op::Sudot4x8}) ops.insert(op);
  for (ir::Function& function : module.functions) lower::lower_ops(function, ops);
}

/// A soft double is narrowed by a routine, which cannot be decorated.
class DoubleRounder : public ir::Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(ir::Value value) override {
    const ir::Inst& inst = in[value];
    if (inst.op != ir::Op::F2fRounded || in.type(inst.operand()) != ir::Type::F64) return copy(value);
    bind(value, opt::narrow_with(b, inst.as<ir::Rounding>(), inst.type, map(inst.operand())));
  }
};

/// The IR does not keep the types of pointer params, so a function that has any is inlined. Most need none, and are
/// weighed for inlining by what is left of them once their locals are values.
void prepare_calls(ir::Module& module) {
  if (module.functions.size() == 1) return;
  opt::pass_by_value(module);
  opt::split_variables(module);
  for (ir::Function& function : module.functions) {
    function = opt::simplify(function);
    opt::remove_dead(function);
  }
}

void optimise_within_capabilities(ir::Module& module, const opt::Options& options) {
  lower_missing_instructions(module);
  forbid_new_capabilities(module);
  compiler::optimise(module, options);
}

}  // namespace

void prepare_for_gpu(ir::Module& module, const lower::Lowerings& lowerings, const opt::Options& options) {
  prepare_calls(module);
  optimise_within_capabilities(module, options);
  if (lowerings.empty()) return;
  // A soft conversion may need a half's bits where the source did not.
  for (ir::Function& function : module.functions) {
    function.lowered = {};
    if (lowerings.soft_fp64) opt::rebuild<DoubleRounder>(function, {});
  }
  lower::lower_for_target(module, lowerings);
  optimise_within_capabilities(module, options);
}

std::vector<u32> optimise(std::span<const u32> words, const OptimiseOptions& options) {
  std::vector<ir::Module> modules;
  for (const EntryPoint& entry : entry_points(words, options.entry_point)) {
    modules.push_back(read(words, {.entry_point = entry.name,
                                   .fast_math = options.fast_math,
                                   .fuses = false,  // that stays the GPU's choice
                                   .keeps_unused = true,
                                   .stage = entry.stage,
                                   .is_for_gpu = true}));
    prepare_for_gpu(modules.back(), options.lowerings, options.passes);
  }
  if (modules.empty()) fail_invalid("there is no entry point '{}'", options.entry_point);
  return write(modules, words);
}

}  // namespace weft::spirv

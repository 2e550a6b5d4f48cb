// The steps of a function's plan.
#include "spirv/function/function_reader.h"

namespace weft::spirv {
namespace {

ir::Flags loop_hints(Instruction merge) {
  if ((merge[3] & spv::LoopControlDontUnrollMask) != 0) return ir::kDontUnroll;
  return (merge[3] & spv::LoopControlUnrollMask) != 0 ? ir::kUnroll : 0;
}

}  // namespace

FunctionReader::FunctionReader(Globals& globals, const FunctionInfo& function, std::span<Binding> bindings)
    : globals_(globals),
      index_(globals.index),
      types_(globals.types),
      function_(function),
      return_type_(types_[(index_.current = function.header)[1]]),
      bindings_(bindings),
      plan_(plan_function(index_, types_, function)),
      b_(make_builder()),
      arena_(24 * function.instruction_count),
      first_declaration_(plan_.scopes.size(), kNone),
      constructs_(plan_.steps.size()) {}

ir::Function FunctionReader::run() && {
  b_.function().name = is_entry() ? globals_.entry_point.string(3) : index_.name(index_[function_.header[2]]);
  bind_params();
  find_escapes();
  declare(0);
  if (is_entry()) initialise_globals();
  for (u32 number = 0; number < plan_.steps.size(); ++number) take(plan_.steps[number], number);
  return b_.finish();
}

void FunctionReader::initialise_globals() {
  const auto initialise = [&](Instruction declaration) {
    index_.current = declaration;
    store_id(place(declaration[2]), declaration[4]);
  };
  for (const VariableUse& use : index_.variables) {
    const Instruction in = use.declaration;
    if (in.size() <= 4 || in[3] != spv::StorageClassPrivate || !use.is_used || index_.is_postponed(in[2])) continue;
    // Memory starts as zeros by itself.
    if (index_[in[4]].opcode() != spv::OpConstantNull || types_.is_passed_by_value(types_[in[1]])) initialise(in);
  }
  bool initialises_outputs = false;
  for (const u32 id : globals_.interface()) {
    const Instruction in = index_[id].instruction;
    if (in.opcode() != spv::OpVariable || in.size() <= 4 || in[3] != spv::StorageClassOutput) continue;
    initialise(in);
    initialises_outputs = true;
  }
  // A patch's invocations share their outputs, so none may write one until all have set the first values.
  if (initialises_outputs && globals_.module.stage == ir::Stage::TessControl) {
    ir::Fence fence{.memory = ir::Scope::Invocation};
    if (globals_.module.preamble.memory_model == spv::MemoryModelVulkan)
      fence = {.semantics = ir::kAcquireRelease | u16{spv::MemorySemanticsOutputMemoryMask}};
    b_.emit(ir::Op::Barrier, ir::Type::Void, {}, ir::to_imm(fence));
  }
}

void FunctionReader::take(const Plan::Step& step, u32 number) {
  using Kind = Plan::Step::Kind;
  const BlockInfo* const block = step.block != kNone ? &index_.blocks[step.block] : nullptr;
  if (block != nullptr) index_.current = block->terminator;
  scope_ = step.scope;
  b_.float_flags = 0;
  switch (step.kind) {
    case Kind::Nothing: return;
    case Kind::Code: return read_block(*block);
    case Kind::Leave: return leave(block->terminator);
    case Kind::Phis: return gather_phis(*block, index_.blocks[step.other].id);
    case Kind::Exit: b_.exit(constructs_[step.other], Values(incoming_)); return incoming_.clear();
    case Kind::Repeat: b_.repeat(constructs_[step.other], Values(incoming_)); return incoming_.clear();
    case Kind::End:
      for (const ir::Value result : b_.end()) incoming_.push_back(result);
      return;
    case Kind::Block: constructs_[number] = b_.begin_block(); break;
    case Kind::Loop:
      // The header is read inside the loop, but its line is the loop's.
      for (Instruction in = block->first; in != block->terminator; in = in.next())
        if (in.opcode() == spv::OpLine) read_other(in);
      constructs_[number] = b_.begin_loop(Values(incoming_), loop_hints(block->merge));
      for (size_t i = 0; i < incoming_.size(); ++i) incoming_[i] = b_.function().params(constructs_[number])[i];
      break;
    case Kind::If: constructs_[number] = b_.begin_if(scalar(block->terminator[1], 'b')); break;
    case Kind::IfBelow:
    case Kind::IfBetween: b_.begin_if(case_test(step)); break;
    case Kind::Else: b_.begin_else(); break;
  }
  declare(++scopes_begun_);
}

ir::Value FunctionReader::case_test(const Plan::Step& step) {
  const ir::Value selector = scalar(index_.blocks[step.block].terminator[1], 'i');
  const ir::Value low = b_.constant(b_.type(selector), step.low);
  if (step.kind == Plan::Step::Kind::IfBelow) return b_.alu(ir::Op::Ult, {selector, low});
  if (step.low == step.high) return b_.alu(ir::Op::Ieq, {selector, low});
  const ir::Value span = b_.constant(b_.type(selector), step.high - step.low);
  return b_.alu(ir::Op::Uge, {span, b_.alu(ir::Op::Isub, {selector, low})});
}

// A boxed phi has two boxes: edges fill the second, so that one phi may take another's old value.
void FunctionReader::gather_phis(const BlockInfo& block, u32 predecessor) {
  for_each_phi(block, [&](Instruction phi) {
    index_.current = phi;
    const Operand value = operand(phi_operand(index_, phi, predecessor));
    types_.require_same(result_type(phi), value.type);
    index_.spend(value.size());
    if (value.type.is_boxed) return store(box_place(result_type(phi), binding(index_[phi[2]]).values[1]), value);
    incoming_.insert(incoming_.end(), value.values.begin(), value.values.end());
  });
}

void FunctionReader::read_block(const BlockInfo& block) {
  size_t taken = 0;
  for_each_phi(block, [&](Instruction phi) {
    const TypeInfo& type = result_type(phi);
    if (type.is_boxed) return define_from(phi, box_place(type, binding(index_[phi[2]]).values[1]));
    require(taken + type.count <= incoming_.size(), "a function's first block has a phi");
    const std::span<ir::Value> values = allocate(type.count);
    for (ir::Value& value : values) value = incoming_[taken++];
    define(phi, values);
  });
  incoming_.clear();
  for (Instruction in = block.first; in != block.terminator; in = in.next()) read(index_.current = in);
}

bool FunctionReader::read_other(Instruction in) {
  switch (in.opcode()) {
    case spv::OpLine: b_.location = globals_.sources.location(in[1], in[2]); break;
    case spv::OpNoLine: b_.location = {}; break;
    case spv::OpFunctionCall: read_call(in); break;
    case spv::OpUndef:
      if (!result_type(in).is_boxed) define(in, zeros(result_type(in)));
      break;
    // These were dealt with before their turn, or mean nothing here.
    case spv::OpPhi:
    case spv::OpVariable:
    case spv::OpLoopMerge:
    case spv::OpSelectionMerge:
    case spv::OpNop:
    case spv::OpAssumeTrueKHR:
    case kOpExtInstWithForwardRefsKHR: break;
    default: return false;
  }
  return true;
}

void FunctionReader::read(Instruction in) {
  b_.float_flags = 0;
  if (read_memory(in) || read_arithmetic(in) || read_other(in) || read_composite(in) || read_library(in) ||
      read_invocation(in) || read_image(in))
    return;
  fail_unsupported("this instruction is not supported in a function");
}

}  // namespace weft::spirv

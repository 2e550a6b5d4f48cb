#include "spirv/module/index.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

#include "spirv/module/capabilities.h"

namespace weft::spirv {
namespace {

bool is_terminator(u32 opcode) {
  return (opcode >= spv::OpBranch && opcode <= spv::OpUnreachable) || opcode == spv::OpTerminateInvocation ||
         opcode == spv::OpIgnoreIntersectionKHR || opcode == spv::OpTerminateRayKHR ||
         opcode == spv::OpEmitMeshTasksEXT;
}

/// The word that holds the result's id, after its type's where it has one, or 0.
u32 result_position(u32 opcode) {
  bool has_result = false;
  bool has_type = false;
  spv::HasResultAndType(static_cast<spv::Op>(opcode), &has_result, &has_type);
  return has_type || is_newer_opcode(opcode) ? 2 : has_result ? 1 : 0;
}

bool may_stand_between_blocks(u32 opcode) {
  return opcode == spv::OpFunctionParameter || opcode == spv::OpLine || opcode == spv::OpNoLine ||
         opcode == spv::OpExtInst || opcode == kOpExtInstWithForwardRefsKHR;
}

}  // namespace

void Index::build() {
  slots_.resize(binary.id_bound());
  definitions_.reserve(std::min(binary.id_bound(), binary.size()) + 1);
  definitions_.emplace_back();
  globals.reserve(std::min(binary.size() / 8, 256U));
  annotations_.reserve(std::min(binary.size() / 8, 256U));

  for (u32 offset = kHeaderWords; offset < binary.size();) {
    const Instruction instruction = current = binary.at(offset);
    offset += instruction.size();
    Definition* const result = define(instruction);
    if (instruction.opcode() == spv::OpCapability) note_capability(instruction[1]);
    if (instruction.opcode() == spv::OpVariable) add_variable(instruction, *result);

    if (is_in_function_) {
      add_to_function(instruction, result);
    } else if (instruction.opcode() == spv::OpFunction) {
      result->entry = static_cast<u32>(functions.size());
      functions.push_back({instruction, static_cast<u32>(blocks.size())});
      is_in_function_ = true;
    } else if (!add_annotation(instruction)) {
      globals.push_back(instruction);
    }
  }
  require(!is_in_function_, "the module ends inside a function");
  // A phi's operands may be defined after it.
  for (const Instruction phi : pointer_phis_)
    for (u32 at = 3; at < phi.size(); at += 2) note_escape(phi[at]);
  current = {};
}

Definition& Index::mention(u32 id) {
  if (id == 0 || id >= slots_.size()) fail_invalid("%{} is outside the id bound", id);
  if (slots_[id] == 0) {
    slots_[id] = slot_count();
    definitions_.push_back({.id = id});
  }
  return definitions_[slots_[id]];
}

Definition* Index::define(Instruction instruction) {
  const u32 position = result_position(instruction.opcode());
  if (position == 0) return nullptr;
  Definition& definition = mention(instruction[position]);
  if (definition.instruction) fail_invalid("%{} is defined twice", definition.id);
  definition.instruction = instruction;
  definition.type = position == 2 ? instruction[1] : 0;
  return &definition;
}

Definition* Index::result_of(Instruction instruction) {
  const u32 position = result_position(instruction.opcode());
  return position != 0 ? find(instruction[position]) : nullptr;
}

void Index::note_capability(u32 capability) {
  if (!is_supported_capability(capability)) missing_capabilities.push_back(capability);
  has_variable_pointers_ |=
      capability == spv::CapabilityVariablePointers || capability == spv::CapabilityVariablePointersStorageBuffer;
}

void Index::fail_unread(const Definition& definition, std::string_view what) const {
  if (const auto found = postponed_.find(definition.id); found != postponed_.end())
    fail_unsupported("{}", found->second);
  fail_invalid("%{} is not {}", definition.id, what);
}

void Index::annotate(u32 id, Annotation annotation) {
  annotation.next = std::exchange(mention(id).first_annotation, static_cast<u32>(annotations_.size()));
  has_coherent_memory |=
      annotation.decoration == spv::DecorationCoherent || annotation.decoration == spv::DecorationVolatile;
  has_invariant_outputs |= annotation.decoration == spv::DecorationInvariant;
  has_matrix_strides |= annotation.decoration == spv::DecorationMatrixStride;
  annotations_.push_back(annotation);
}

void Index::apply_group(u32 group, u32 id, u32 member) {
  for (u32 at = mention(group).first_annotation; at != kNone; at = annotations_[at].next) {
    spend(sizeof(Annotation));
    const Annotation shared = annotations_[at];
    if (shared.decoration != Annotation::kName) annotate(id, {shared.decoration, member, shared.literals});
  }
}

bool Index::add_annotation(Instruction in) {
  switch (in.opcode()) {
    case spv::OpName: annotate(in[1], {Annotation::kName, kNone, in.from(2)}); return true;
    case spv::OpMemberName: annotate(in[1], {Annotation::kName, in[2], in.from(3)}); return true;
    case spv::OpDecorate:
    case spv::OpDecorateString: annotate(in[1], {in[2], kNone, in.from(3)}); return true;
    case spv::OpMemberDecorate:
    case spv::OpMemberDecorateString: annotate(in[1], {in[3], in[2], in.from(4)}); return true;
    case spv::OpGroupDecorate:
      for (const u32 id : in.from(2)) apply_group(in[1], id, kNone);
      return true;
    case spv::OpGroupMemberDecorate:
      for (u32 at = 2; at < in.size(); at += 2) apply_group(in[1], in[at], in[at + 1]);
      return true;
    // The others are only hints.
    case spv::OpDecorateId:
      if (in[2] == spv::DecorationCounterBuffer) annotate(in[1], {in[2], kNone, in.from(3)});
      return true;
    case spv::OpDecorationGroup: return true;
    default: return false;
  }
}

const Annotation* Index::decoration(const Definition& definition, u32 number) const {
  for (u32 at = definition.first_annotation; at != kNone; at = annotations_[at].next)
    if (annotations_[at].decoration == number && annotations_[at].member == kNone) return &annotations_[at];
  return nullptr;
}

std::string_view Index::name(const Definition& definition) const {
  const Annotation* const name = decoration(definition, Annotation::kName);
  return name != nullptr ? string_in(name->literals) : std::string_view();
}

void Index::add_to_function(Instruction instruction, Definition* result) {
  const u32 opcode = instruction.opcode();
  ++functions.back().instruction_count;
  if (opcode == spv::OpLabel || opcode == spv::OpFunctionEnd) {
    require(!is_in_block_, "a block has no terminator");
    is_in_function_ = is_in_block_ = opcode == spv::OpLabel;
    if (!is_in_block_) return;
    result->entry = static_cast<u32>(blocks.size());
    blocks.push_back({.id = result->id, .first = instruction.next()});
    ++functions.back().block_count;
  } else if (!is_in_block_) {
    require(may_stand_between_blocks(opcode), "an instruction stands outside every block");
  } else if (opcode == spv::OpLoopMerge || opcode == spv::OpSelectionMerge) {
    blocks.back().merge = instruction;
  } else {
    note_pointer_uses(instruction, result);
    blocks.back().has_phis |= opcode == spv::OpPhi;
    blocks.back().terminator = instruction;
    is_in_block_ = !is_terminator(opcode);
  }
}

void Index::add_variable(Instruction instruction, Definition& result) {
  result.variable = static_cast<u32>(variables.size());
  variables.push_back({instruction});
  if (instruction.size() <= 4) return;
  note_write(result.id, instruction[4]);
  variables.back().is_used = false;
}

VariableUse* Index::use(u32 pointer) {
  const Definition* const definition = find(pointer);
  if (definition == nullptr || definition->variable == kNone) return nullptr;
  variables[definition->variable].is_used = true;
  return &variables[definition->variable];
}

void Index::note_read(u32 pointer) {
  if (VariableUse* const variable = use(pointer)) variable->is_read_unset |= variable->last_set != blocks.size() - 1;
}

void Index::note_write(u32 pointer, u32 value) {
  note_escape(value);
  VariableUse* const variable = use(pointer);
  if (variable == nullptr) return;
  const Definition* const stored = find(value);
  const bool is_whole_constant =
      stored != nullptr && (*this)[pointer].opcode() == spv::OpVariable &&
      (stored->opcode() == spv::OpConstantComposite || stored->opcode() == spv::OpSpecConstantComposite);
  if (is_whole_constant && variable->constant == 0) variable->constant = value;
  variable->is_changed |= !is_whole_constant || variable->constant != value;
  if (!is_whole_constant || !is_in_block_) return;
  variable->last_set = static_cast<u32>(blocks.size() - 1);
  // A Private variable's earlier uses may be in functions that are called later.
  const bool is_local = variable->declaration[3] == spv::StorageClassFunction;
  if (variable->first_set == kNone && !(is_local && variable->is_read_unset)) variable->first_set = variable->last_set;
}

void Index::note_escape(u32 pointer) {
  if (VariableUse* const variable = use(pointer)) variable->is_changed = variable->needs_memory = true;
}

void Index::note_pointer_uses(Instruction in, Definition* result) {
  switch (in.opcode()) {
    case spv::OpLoad:
    case spv::OpArrayLength: return note_read(in[3]);
    case spv::OpImageTexelPointer: use(in[3]); [[fallthrough]];
    case spv::OpImageWrite: writes_images = true; return;
    case spv::OpStore: return note_write(in[1], in[2]);
    case spv::OpCopyMemory: note_read(in[2]); return note_write(in[1], 0);
    case spv::OpReturnValue:
    case spv::OpAtomicStore: return note_escape(in[1]);
    case spv::OpExtInst:
      if (in[4] == GLSLstd450Modf || in[4] == GLSLstd450Frexp) note_write(in.optional(6), 0);
      return;
    case spv::OpPhi:
      if (const Definition* const type = find(in[1]); type != nullptr && type->opcode() == spv::OpTypePointer)
        pointer_phis_.push_back(in);
      return;
    case spv::OpFunctionCall:
    case spv::OpSelect:
      for (const u32 operand : in.from(4)) note_escape(operand);
      return;
    case spv::OpCompositeConstruct:
    case spv::OpCompositeInsert:
    case kOpCompositeConstructReplicateEXT:
      if (!has_variable_pointers_) return;
      for (const u32 operand : in.opcode() == spv::OpCompositeInsert ? in.from(3).first(in.size() > 3) : in.from(3))
        note_escape(operand);
      return;
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain:
    case spv::OpCopyObject:
      if (VariableUse* const variable = use(in[3])) {
        result->variable = (*this)[in[3]].variable;
        for (const u32 step : in.from(4))
          variable->needs_memory |= find(step) == nullptr || find(step)->opcode() != spv::OpConstant;
      }
      return;
    default:
      if (is_access_chain(in.opcode()) || is_atomic_with_result(in.opcode())) note_escape(in[3]);
  }
}

}  // namespace weft::spirv

// Paths, loads, stores, atomics and barriers. A path is written where it is used, as one access chain.
#include <algorithm>

#include "spirv/writer/function_writer.h"

namespace weft::spirv {
namespace {

bool is_chain_step(ir::Op op) { return op == ir::Op::Member || op == ir::Op::Element; }

bool has_coherence(std::span<const ir::Decoration> decorations) {
  return ir::find_decoration(decorations, spv::DecorationCoherent).has_value();
}

bool is_shared_with_others(u32 storage) {
  return storage == spv::StorageClassWorkgroup || storage == spv::StorageClassStorageBuffer ||
         storage == spv::StorageClassPhysicalStorageBuffer || storage == spv::StorageClassUniform;
}

}  // namespace

void FunctionWriter::describe_ref(ir::Value ref) {
  const ir::Inst& inst = f_[ref];
  Pointee pointee;
  if (ir::info(inst.op).imm == ir::Imm::Variable) {
    const ir::Variable& variable = module_.variables[ir::VariableId(inst.imm)];
    pointee = {.storage = declarations_.storage_class(variable.storage),
               .data = variable.type,
               .is_declared_coherent = has_coherence(variable.decorations)};
  } else if (inst.op == ir::Op::Deref) {
    pointee = {.storage = spv::StorageClassPhysicalStorageBuffer, .data = ir::DataTypeId(inst.imm)};
  } else if (ir::info(inst.op).imm == ir::Imm::Step || inst.op == ir::Op::Texel) {
    type_of(inst.args[0]);  // refuses a pointer of which nothing is known
    pointee = pointees_[inst.args[0]];
  } else {
    refuse(inst);
  }
  pointee.block = 0;
  pointee.is_non_uniform |= (inst.flags & ir::kNonUniform) != 0;
  const ir::DataType& parent = module_.types[pointee.data];
  if (inst.op == ir::Op::Texel) {
    pointee.storage = spv::StorageClassImage;
    pointee.is_signed = parent.image.is_signed != 0;
    pointee.type = out_.scalar_type(parent.image.texel, pointee.is_signed);
  } else {
    if (inst.op == ir::Op::Element) pointee.data = parent.element;
    if (inst.op == ir::Op::Member) {
      const ir::Member& member = parent.members[inst.as<ir::Step>().index];
      pointee.data = member.type;
      pointee.is_declared_coherent |= has_coherence(member.decorations);
    }
    pointee.is_signed = module_.types[pointee.data].is_signed && ir::is_int(module_.types[pointee.data].scalar);
    pointee.type = declarations_.type(pointee.data);
  }
  pointees_.grow_to(ref) = pointee;
}

void FunctionWriter::adopt_pointee(ir::Value receiver, ir::Value given) {
  const ir::Inst& inst = f_[given];
  const bool is_null = inst.op == ir::Op::Deref && f_.is_constant(inst.args[0], 0);
  if (inst.type != ir::Type::Ref || inst.op == ir::Op::Undef || is_null) return;
  const Pointee source = pointees_.grow_to(given);
  if (source.storage != spv::StorageClassStorageBuffer && source.storage != spv::StorageClassWorkgroup)
    fail_unsupported("a choice between images, or between pointers to private memory, cannot be written");
  pointees_.grow_to(receiver) = source;
}

u32 FunctionWriter::root_pointer(ir::Value ref) {
  const ir::Inst& inst = f_[ref];
  switch (inst.op) {
    case ir::Op::Variable: return declarations_.use_variable(ir::VariableId(inst.imm));
    case ir::Op::Temporary:
      if (ids_[ref] == 0) {
        variables_.add(spv::OpVariable, {type_of(ref), ids_[ref] = out_.new_id(), spv::StorageClassFunction});
        declarations_.annotate_temporary(ids_[ref], module_.variables[ir::VariableId(inst.imm)]);
      }
      return ids_[ref];
    case ir::Op::Deref: return write_deref(inst.args[0], type_of(ref));
    case ir::Op::Texel: return write_texel_pointer(ref);
    case ir::Op::Neighbour: {
      const u32 stride = inst.as<ir::Step>().index;
      if (stride != 0) out_.set_pointer_stride(type_of(ref), stride);
      return emit(spv::OpPtrAccessChain, type_of(ref), {pointer(inst.args[0]), stored_form(inst.args[1], true)});
    }
    case ir::Op::Undef: fail_unsupported("an access through an undefined pointer cannot be written");
    default: return ids_[ref];
  }
}

u32 FunctionWriter::pointer(ir::Value ref) {
  const bool is_made_here = is_chain_step(f_[ref].op) || f_[ref].op == ir::Op::Deref || f_[ref].op == ir::Op::Neighbour;
  if (!is_made_here) return root_pointer(ref);
  if (pointees_[ref].block == block_) return ids_[ref];
  std::vector<u32> operands;
  ir::Value root = ref;
  for (; is_chain_step(f_[root].op); root = f_[root].args[0]) {
    const ir::Inst& step = f_[root];
    operands.push_back(step.op == ir::Op::Member ? out_.word(step.as<ir::Step>().index) : id(step.args[1]));
  }
  operands.push_back(root == ref ? root_pointer(root) : pointer(root));
  std::ranges::reverse(operands);
  ids_[ref] = root == ref ? operands[0] : emit(spv::OpAccessChain, type_of(ref), operands);
  if (pointees_[ref].is_non_uniform) out_.decorate(ids_[ref], {spv::DecorationNonUniform});
  pointees_[ref].block = block_;
  return ids_[ref];
}

u32 FunctionWriter::write_address(u32 pointer) {
  return emit(out_.is_native(ir::Type::I64) ? spv::OpConvertPtrToU : spv::OpBitcast, type_of(ir::Type::I64), {pointer});
}

u32 FunctionWriter::write_deref(ir::Value address, u32 pointer_type) {
  return emit(out_.is_native(ir::Type::I64) ? spv::OpConvertUToPtr : spv::OpBitcast, pointer_type, {id(address)});
}

u32 FunctionWriter::visibility_scope() {
  return scope(out_.has(spv::CapabilityVulkanMemoryModelDeviceScope) ? ir::Scope::Device : ir::Scope::QueueFamily);
}

// The IR does not say which accesses a barrier orders, so under Vulkan's memory model it orders all that it can.
std::vector<u32> FunctionWriter::memory_operands(const ir::Inst& access, ir::Type scalar) {
  const Pointee& pointee = pointees_[access.args[0]];
  const bool is_volatile = (access.flags & ir::kVolatile) != 0;
  std::vector<u32> operands{is_volatile && !pointee.is_declared_coherent ? u32{spv::MemoryAccessVolatileMask} : 0};
  if (pointee.storage == spv::StorageClassPhysicalStorageBuffer) {
    operands[0] |= spv::MemoryAccessAlignedMask;
    operands.push_back(ir::byte_size(scalar));
  }
  if (out_.preamble.memory_model == spv::MemoryModelVulkan && is_shared_with_others(pointee.storage) &&
      (access.flags & ir::kInvariant) == 0) {
    operands[0] |= spv::MemoryAccessNonPrivatePointerMask;
    const bool is_shared = pointee.storage == spv::StorageClassWorkgroup;
    if (is_shared || is_volatile) {
      operands[0] |= access.op == ir::Op::Load ? spv::MemoryAccessMakePointerVisibleMask
                                               : spv::MemoryAccessMakePointerAvailableMask;
      operands.push_back(is_shared ? scope(ir::Scope::Workgroup) : visibility_scope());
    }
  }
  if (operands[0] == 0) operands.clear();
  return operands;
}

/// The accesses from `first` on that take each component of one vector in turn, with only pure ops between them.
std::vector<ir::Value> FunctionWriter::whole_vector(ir::Value first) const {
  const ir::Inst& access = f_[first];
  const ir::Inst& step = f_[access.args[0]];
  if (step.op != ir::Op::Element || !f_.is_constant(step.args[1], 0)) return {};
  const ir::DataType& vector = module_.types[pointees_[step.args[0]].data];
  if (vector.kind != ir::DataType::Kind::Vector || is_held_wider(module_.types[vector.element].scalar)) return {};
  std::vector<ir::Value> run{first};
  for (ir::Value at = access.next; run.size() < module_.value_of(vector.length); at = f_[at].next) {
    const ir::Inst& next = f_[at];
    if (ir::has(next.op, ir::kPure)) continue;
    if (next.op != access.op || next.flags != access.flags) return {};
    const ir::Inst& next_step = f_[next.args[0]];
    if (next_step.op != ir::Op::Element || next_step.args[0] != step.args[0] ||
        !f_.is_constant(next_step.args[1], run.size()))
      return {};
    run.push_back(at);
  }
  return run;
}

void FunctionWriter::write_load(ir::Value value) {
  if (ids_[value] != 0) return;
  const ir::Inst& inst = f_[value];
  const Pointee pointee = pointees_[inst.args[0]];
  const std::vector<ir::Value> run = whole_vector(value);
  const ir::Value ref = run.empty() ? inst.args[0] : f_[inst.args[0]].args[0];
  const u32 loaded = emit(spv::OpLoad, pointees_[ref].type, {pointer(ref)}, memory_operands(inst, inst.type));
  for (u32 i = 0; i < run.size(); ++i)
    ids_[run[i]] = from_stored_form(extract(pointee.type, loaded, i), inst.type, pointee.is_signed);
  if (!run.empty()) return;
  const bool is_address = module_.types[pointee.data].kind == ir::DataType::Kind::Address;
  ids_[value] = is_address ? write_address(loaded) : from_stored_form(loaded, inst.type, pointee.is_signed);
}

void FunctionWriter::write_store(ir::Value value) {
  if (vector_stores_.empty()) vector_stores_ = whole_vector(value);
  if (!vector_stores_.empty() && value != vector_stores_.back()) return;
  const ir::Inst& inst = f_[value];
  const Pointee pointee = pointees_[inst.args[0]];
  ir::Value ref = inst.args[0];
  u32 stored = 0;
  if (!vector_stores_.empty()) {
    std::vector<u32> parts;
    for (const ir::Value store : std::exchange(vector_stores_, {}))
      parts.push_back(stored_form(f_[store].args[1], pointee.is_signed));
    stored = vector_of(pointee.type, parts);
    ref = f_[ref].args[0];
  } else if (module_.types[pointee.data].kind == ir::DataType::Kind::Address) {
    stored = write_deref(inst.args[1], pointee.type);
  } else {
    stored = stored_form(inst.args[1], pointee.is_signed);
  }
  const u32 to = pointer(ref);
  code_.add(spv::OpStore, {to, stored}, memory_operands(inst, f_.type(inst.args[1])));
}

u32 FunctionWriter::write_atomic(const ir::Inst& inst) {
  const auto atomic = inst.as<ir::Atomic>();
  const Pointee pointee = pointees_[inst.args[0]];
  const AtomicRow* const row = std::ranges::find_if(kAtomicRows, [&](const AtomicRow& known) {
    return known.kind == atomic.kind &&
           (known.is_float == ir::is_float(inst.type) || known.kind <= ir::AtomicKind::Exchange);
  });
  if (row == std::end(kAtomicRows)) refuse(inst);
  std::vector<u32> operands{pointer(inst.args[0]), scope(atomic.scope), out_.word(atomic.semantics)};
  if (atomic.kind == ir::AtomicKind::CompareExchange) {
    // A comparison that fails writes nothing, so it can only acquire.
    constexpr u32 kReleasing =
        ir::kRelease | ir::kAcquireRelease | ir::kSequential | u32{spv::MemorySemanticsMakeAvailableMask};
    const bool acquires = (atomic.semantics & (ir::kAcquire | ir::kAcquireRelease | ir::kSequential)) != 0;
    operands.push_back(out_.word(acquires ? (atomic.semantics & ~kReleasing) | ir::kAcquire
                                          : atomic.semantics & spv::MemorySemanticsVolatileMask));
  }
  if (atomic.kind != ir::AtomicKind::Load) operands.push_back(stored_form(inst.args[1], pointee.is_signed));
  if (atomic.kind == ir::AtomicKind::CompareExchange) operands.push_back(stored_form(inst.args[2], pointee.is_signed));
  if (atomic.kind != ir::AtomicKind::Store)
    return from_stored_form(emit(row->opcode, pointee.type, operands), inst.type, pointee.is_signed);
  code_.add(row->opcode, operands);
  return 0;
}

u32 FunctionWriter::write_array_length(const ir::Inst& inst) {
  const ir::Inst& member = f_[inst.args[0]];
  if (member.op != ir::Op::Member) refuse(inst);
  return emit(spv::OpArrayLength, word_type(), {pointer(member.args[0]), member.as<ir::Step>().index});
}

void FunctionWriter::write_barrier(const ir::Inst& inst) {
  const auto fence = inst.as<ir::Fence>();
  const std::array ordering{scope(fence.memory), out_.word(fence.semantics)};
  if (inst.op == ir::Op::Fence) return code_.add(spv::OpMemoryBarrier, ordering);
  code_.add(spv::OpControlBarrier, {scope(fence.execution)}, ordering);
}

}  // namespace weft::spirv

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
    if (is_null(inst.ref()) && out_.preamble.addressing_model == spv::AddressingModelLogical)
      fail_unsupported("an access through a null pointer cannot be written");
    type_of(inst.ref());  // refuses a pointer of which nothing is known
    pointee = pointees_[inst.ref()];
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

/// Returns whether that tells something new.
bool FunctionWriter::adopt_pointee(ir::Value receiver, ir::Value given) {
  if (f_.type(given) != ir::Type::Ref || is_null(given) || !is_described(given) || is_described(receiver)) return false;
  const Pointee source = pointees_[given];
  if (!is_shared_with_others(source.storage) || source.storage == spv::StorageClassUniform)
    fail_unsupported("a choice between images, or between pointers to private or uniform memory, cannot be written");
  pointees_[receiver] = source;
  return true;
}

// A phi needs its type at once, but a pointer that enters a loop as null shows what it points to only further on.
void FunctionWriter::describe_merged_refs() {
  const auto merges_refs = [](const ir::Inst& inst) {
    return inst.type == ir::Type::Ref &&
           (inst.op == ir::Op::Param || inst.op == ir::Op::Result || inst.op == ir::Op::Bcsel);
  };
  for (bool learns = f_.contains(merges_refs); std::exchange(learns, false);) {
    for (const ir::Value value : f_.values()) {
      const ir::Inst& inst = f_[value];
      const ir::ValueRange receivers = f_.receivers(value);
      for (u32 i = 0; i < receivers.size(); ++i) learns |= adopt_pointee(receivers[i], inst.args[i]);
      if (inst.type != ir::Type::Ref || inst.op == ir::Op::Undef || is_described(value)) continue;
      if (inst.op == ir::Op::Bcsel) {
        learns |= adopt_pointee(value, inst.if_true()) || adopt_pointee(value, inst.if_false());
      } else if (!merges_refs(inst) && (inst.args.empty() || inst.op == ir::Op::Deref || is_described(inst.ref()))) {
        describe_ref(value);
      }
    }
  }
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
    case ir::Op::Deref: {
      const ir::DataTypeId data(inst.imm);
      if (!declarations_.needs_holder(data)) return write_deref(inst.operand(), type_of(ref));
      const u32 holder = out_.pointer_type(spv::StorageClassPhysicalStorageBuffer, declarations_.holder(data));
      std::vector<u32> path{write_deref(inst.operand(), holder), out_.word(0)};
      if (module_.types[data].kind == ir::DataType::Kind::Vector) path.push_back(out_.word(0));
      return emit(spv::OpAccessChain, type_of(ref), path);
    }
    case ir::Op::Texel: return write_texel_pointer(ref);
    case ir::Op::Neighbour: return write_neighbour(ref);
    case ir::Op::Undef: fail_unsupported("an access through an undefined pointer cannot be written");
    default: return ids_[ref];
  }
}

// The stride belongs to the pointer's type, and only an address can be cast to a type with another.
u32 FunctionWriter::write_neighbour(ir::Value ref) {
  const ir::Inst& inst = f_[ref];
  const u32 stride = inst.as<ir::Step>().index;
  const u32 base = pointer(inst.ref());
  const u32 count = stored_form(inst.index(), true);
  const Pointee& pointee = pointees_[ref];
  if (stride != 0 && pointee.storage == spv::StorageClassPhysicalStorageBuffer &&
      !declarations_.needs_holder(pointee.data)) {
    const u32 strided = out_.type(spv::OpTypePointer, {pointee.storage, pointee.type}, stride);
    const u32 moved = emit(spv::OpPtrAccessChain, strided, {emit(spv::OpBitcast, strided, {base}), count});
    return emit(spv::OpBitcast, type_of(ref), {moved});
  }
  if (stride != 0) out_.set_pointer_stride(type_of(ref), stride);
  return emit(spv::OpPtrAccessChain, type_of(ref), {base, count});
}

u32 FunctionWriter::pointer(ir::Value ref) {
  const bool is_made_here = is_chain_step(f_[ref].op) || f_[ref].op == ir::Op::Deref || f_[ref].op == ir::Op::Neighbour;
  if (!is_made_here) return root_pointer(ref);
  if (pointees_[ref].block == block_) return ids_[ref];
  std::vector<u32> operands;
  ir::Value root = ref;
  for (; is_chain_step(f_[root].op); root = f_[root].ref()) {
    const ir::Inst& step = f_[root];
    operands.push_back(step.op == ir::Op::Member ? out_.word(step.as<ir::Step>().index) : id(step.index()));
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
  const Pointee& pointee = pointees_[access.ref()];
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
  const ir::Inst& step = f_[access.ref()];
  if (step.op != ir::Op::Element || !f_.is_constant(step.index(), 0)) return {};
  const ir::DataType& vector = module_.types[pointees_[step.ref()].data];
  if (vector.kind != ir::DataType::Kind::Vector || is_held_wider(module_.types[vector.element].scalar)) return {};
  const auto states_rounding = [&](const ir::Inst& it) {
    return it.op == ir::Op::Store && f_[it.stored()].op == ir::Op::F2fRounded;
  };
  if (states_rounding(access)) return {};
  std::vector<ir::Value> run{first};
  for (ir::Value at = access.next; run.size() < module_.value_of(vector.length); at = f_[at].next) {
    const ir::Inst& next = f_[at];
    if (ir::has(next.op, ir::kPure)) continue;
    if (next.op != access.op || next.flags != access.flags || states_rounding(next)) return {};
    const ir::Inst& next_step = f_[next.ref()];
    if (next_step.op != ir::Op::Element || next_step.ref() != step.ref() ||
        !f_.is_constant(next_step.index(), run.size()))
      return {};
    run.push_back(at);
  }
  return run;
}

void FunctionWriter::write_load(ir::Value value) {
  const ir::Inst& inst = f_[value];
  const Pointee pointee = pointees_[inst.ref()];
  const std::vector<ir::Value> run = whole_vector(value);
  const ir::Value ref = run.empty() ? inst.ref() : f_[inst.ref()].ref();
  const u32 loaded = emit(spv::OpLoad, pointees_[ref].type, {pointer(ref)}, memory_operands(inst, inst.type));
  with_precision(loaded, inst);
  if (!run.empty()) {
    const u32 type = out_.vector_type(type_of(value), run.size());
    return define_components(pointee.is_signed ? emit(spv::OpBitcast, type, {loaded}) : loaded, run, run.size());
  }
  const bool is_address = module_.types[pointee.data].kind == ir::DataType::Kind::Address;
  ids_[value] = is_address ? write_address(loaded) : from_stored_form(loaded, inst.type, pointee.is_signed);
}

void FunctionWriter::write_store(ir::Value value) {
  if (vector_stores_.empty()) vector_stores_ = whole_vector(value);
  if (!vector_stores_.empty() && value != vector_stores_.back()) return;
  const ir::Inst& inst = f_[value];
  const Pointee pointee = pointees_[inst.ref()];
  ir::Value ref = inst.ref();
  u32 stored = 0;
  if (!vector_stores_.empty()) {
    std::vector<ir::Value> parts;
    for (const ir::Value store : std::exchange(vector_stores_, {})) parts.push_back(f_[store].stored());
    ref = f_[ref].ref();
    stored = pointee.is_signed ? emit(spv::OpBitcast, pointees_[ref].type, {gather(parts)}) : gather(parts);
  } else if (module_.types[pointee.data].kind == ir::DataType::Kind::Address) {
    stored = write_deref(inst.stored(), pointee.type);
  } else {
    stored = stored_form(inst.stored(), pointee.is_signed);
  }
  const u32 to = pointer(ref);
  code_.add(spv::OpStore, {to, stored}, memory_operands(inst, f_.type(inst.stored())));
}

u32 FunctionWriter::write_atomic(const ir::Inst& inst) {
  const auto atomic = inst.as<ir::Atomic>();
  const Pointee pointee = pointees_[inst.ref()];
  const AtomicRow* const row = std::ranges::find_if(kAtomicRows, [&](const AtomicRow& known) {
    return known.kind == atomic.kind &&
           (known.is_float == ir::is_float(inst.type) || known.kind <= ir::AtomicKind::Exchange);
  });
  if (row == std::end(kAtomicRows)) refuse(inst);
  std::vector<u32> operands{pointer(inst.ref()), scope(atomic.scope), out_.word(atomic.semantics)};
  if (atomic.kind == ir::AtomicKind::CompareExchange) {
    // A comparison that fails writes nothing, so it can only acquire.
    constexpr u32 kReleasing =
        ir::kRelease | ir::kAcquireRelease | ir::kSequential | u32{spv::MemorySemanticsMakeAvailableMask};
    const bool acquires = (atomic.semantics & (ir::kAcquire | ir::kAcquireRelease | ir::kSequential)) != 0;
    operands.push_back(out_.word(acquires ? (atomic.semantics & ~kReleasing) | ir::kAcquire
                                          : atomic.semantics & spv::MemorySemanticsVolatileMask));
  }
  if (atomic.kind != ir::AtomicKind::Load) operands.push_back(stored_form(inst.stored(), pointee.is_signed));
  if (atomic.kind == ir::AtomicKind::CompareExchange)
    operands.push_back(stored_form(inst.comparand(), pointee.is_signed));
  if (atomic.kind != ir::AtomicKind::Store)
    return from_stored_form(emit(row->opcode, pointee.type, operands), inst.type, pointee.is_signed);
  code_.add(row->opcode, operands);
  return 0;
}

u32 FunctionWriter::write_comparison(const ir::Inst& inst) {
  const ir::Value like = is_null(inst.left()) || f_[inst.left()].op == ir::Op::Undef ? inst.right() : inst.left();
  const std::array pointers{id_as(inst.left(), like), id_as(inst.right(), like)};
  if (inst.op == ir::Op::SameRef) return emit(spv::OpPtrEqual, type_of(inst.type), pointers);
  if (const u32 stride = inst.as<ir::Step>().index; stride != 0) out_.set_pointer_stride(type_of(like), stride);
  return emit(spv::OpPtrDiff, type_of(inst.type), pointers);
}

u32 FunctionWriter::write_array_length(const ir::Inst& inst) {
  const ir::Inst& member = f_[inst.ref()];
  if (member.op != ir::Op::Member) refuse(inst);
  return emit(spv::OpArrayLength, word_type(), {pointer(member.ref()), member.as<ir::Step>().index});
}

void FunctionWriter::write_barrier(const ir::Inst& inst) {
  const auto fence = inst.as<ir::Fence>();
  const std::array ordering{scope(fence.memory), out_.word(fence.semantics)};
  if (inst.op == ir::Op::Fence) return code_.add(spv::OpMemoryBarrier, ordering);
  code_.add(spv::OpControlBarrier, {scope(fence.execution)}, ordering);
}

}  // namespace weft::spirv

// What ids stand for, and how a value gets to a use outside its region.
#include <algorithm>

#include "spirv/function/function_reader.h"

namespace weft::spirv {
namespace {

/// The operands that may be values. Taking a literal for one costs at most a needless local.
std::span<const u32> value_operands(Instruction in, bool has_result) {
  const auto some = [&](u32 first, size_t count) {
    return in.from(first).first(std::min(count, in.from(first).size()));
  };
  switch (in.opcode()) {
    case spv::OpLoad:
    case spv::OpArrayLength:
    case spv::OpCompositeExtract: return some(3, 1);
    case spv::OpCompositeInsert:
    case spv::OpVectorShuffle: return some(3, 2);
    case spv::OpStore:
    case spv::OpCopyMemory: return some(1, 2);
    case spv::OpExtInst: return in.from(5);
    case spv::OpPhi:
    case spv::OpVariable:
    case spv::OpLine:
    case spv::OpLoopMerge:
    case spv::OpSelectionMerge: return {};
    default: return in.from(has_result ? 3 : 1);
  }
}

}  // namespace

u32 phi_operand(Index& index, Instruction phi, u32 predecessor) {
  for (u32 at = 3; at < phi.size(); at += 2) {
    if (phi[at + 1] != predecessor) continue;
    index.spend(at / 64);
    return phi[at];
  }
  fail_invalid("a phi has no value for the edge from %{}", predecessor);
}

void FunctionReader::find_escapes() {
  using Kind = Plan::Step::Kind;
  for (const Plan::Step& step : plan_.steps) {
    if (step.block == kNone) continue;
    const BlockInfo& block = index_.blocks[step.block];
    if (step.kind == Kind::Code) note_block(block, step.scope);
    if (step.kind == Kind::Leave || step.kind >= Kind::If) note_use(block.terminator.optional(1), step.scope);
    if (step.kind != Kind::Phis) continue;
    for_each_phi(block, [&](Instruction phi) {
      note_use(phi_operand(index_, index_.current = phi, index_.blocks[step.other].id), step.scope);
    });
  }
  find_views();
  // Backwards, so that each list comes out in the source's order.
  for (; !declared_.empty(); declared_.pop_back()) {
    Binding& bound = binding(index_[declared_.back()]);
    bound.next_declaration = std::exchange(first_declaration_[bound.reach], declared_.back());
  }
}

void FunctionReader::note_block(const BlockInfo& block, u32 scope) {
  for (Instruction in = block.first; in != block.terminator; in = in.next()) {
    index_.current = in;
    const Definition* result = index_.find(in.optional(2));
    if (result != nullptr && (result->instruction != in || result->type == 0)) result = nullptr;
    for (const u32 id : value_operands(in, result != nullptr)) note_use(id, scope);
    if (result == nullptr) continue;
    const bool lives_throughout = in.opcode() == spv::OpVariable || types_.of(*result).is_boxed;
    binding(*result) = {.function = &function_, .reach = lives_throughout ? 0 : scope};
    if (lives_throughout) declared_.push_back(result->id);
    if (types_.of(*result).is_large()) note_large_value(*result, block);
  }
}

void FunctionReader::note_use(u32 id, u32 scope, u32 depth) {
  const Definition* const definition = index_.find(id);
  if (definition == nullptr) return;
  Binding& bound = binding(*definition);
  if (bound.function != &function_ || bound.reach == kNone) return;
  ++bound.use_count;
  if (plan_.encloses(bound.reach, scope)) return;
  while (!plan_.encloses(bound.reach, scope)) bound.reach = plan_.scopes[bound.reach].parent;
  if (is_path(*definition)) {
    if (depth >= kMaxPathDepth) fail_limit("access chains nest deeper than the limit of {}", kMaxPathDepth);
    for (const u32 part : value_operands(definition->instruction, true)) note_use(part, bound.reach, depth + 1);
  } else if (!std::exchange(bound.escapes, true)) {
    declared_.push_back(id);
  }
}

bool FunctionReader::is_path(const Definition& definition) const {
  const u32 opcode = definition.opcode();
  if (opcode == spv::OpLoad)
    return types_.of(index_[definition.instruction[3]]).storage == spv::StorageClassUniformConstant;
  if (opcode == spv::OpCopyObject) return types_.of(definition).has_refs || types_.of(definition).is_address();
  return is_access_chain(opcode) || opcode == spv::OpImageTexelPointer || opcode == spv::OpSampledImage ||
         opcode == spv::OpImage;
}

void FunctionReader::declare(u32 scope) {
  scope_ = scope;
  for (u32 id = first_declaration_[scope]; id != kNone; id = binding(index_[id]).next_declaration) {
    const Definition& definition = index_[id];
    Binding& bound = binding(definition);
    index_.current = definition.instruction;
    const TypeInfo& type = types_.of(definition);
    if (definition.opcode() == spv::OpVariable) {
      declare_variable(definition);
    } else if (is_view(id) || (definition.opcode() == spv::OpUndef && bound.use_count == 0)) {
      continue;  // An undefined value may have any type, even one with no size.
    } else if (type.is_boxed) {
      const std::span<ir::Value> boxes = allocate(definition.opcode() == spv::OpPhi ? 2 : 1);
      for (ir::Value& box : boxes) box = new_box(type);
      bound.values = boxes.data();
      bound.scope = 0;
    } else {
      scratch_types_.clear();
      types_.append_value_types(type, scratch_types_);
      const std::span<ir::Value> locals = allocate(type.count);
      for (size_t i = 0; i < locals.size(); ++i) locals[i] = b_.local(b_.undef(scratch_types_[i]));
      bound.locals = locals.data();
    }
  }
}

Binding& FunctionReader::visible_binding(const Definition& definition) {
  Binding& bound = binding(definition);
  if (bound.function != &function_ || bound.scope == kNone || !plan_.encloses(bound.scope, scope_))
    restore(definition, bound);
  return bound;
}

void FunctionReader::restore(const Definition& definition, Binding& bound) {
  if (globals_.constants.contains(definition)) return bind_constant(definition, bound);
  if (definition.opcode() == spv::OpVariable && types_.of(definition).storage != spv::StorageClassFunction) {
    bound = {.function = &function_};
    return define(definition.id, variable_place(definition));
  }
  if (bound.function != &function_ || bound.scope == kNone || !plan_.encloses(bound.reach, scope_) ||
      (bound.locals == nullptr && !is_path(definition)))
    index_.fail_unread(definition, "a value whose definition dominates this use");

  if (bound.locals != nullptr) {
    const std::span<ir::Value> values = allocate(types_.of(definition).count);
    for (size_t i = 0; i < values.size(); ++i) values[i] = b_.get(bound.locals[i]);
    bound.values = values.data();
    bound.scope = scope_;
    return;
  }
  if (++restore_depth_ > kMaxPathDepth) fail_limit("access chains nest deeper than the limit of {}", kMaxPathDepth);
  const ir::Flags flags = b_.float_flags;
  read(definition.instruction);
  b_.float_flags = flags;
  --restore_depth_;
}

void FunctionReader::bind_constant(const Definition& constant, Binding& bound) {
  const TypeInfo& type = types_.of(constant);
  const std::span<ir::Value> values = allocate(type.value_count());
  bound = {.function = &function_, .values = values.data(), .scope = type.is_boxed ? scope_ : 0};
  if (type.is_boxed) {
    values[0] = table_place(constant).ref;
    return;
  }
  const std::span<const ConstantScalar> scalars = globals_.constants.scalars(constant);
  for (size_t i = 0; i < values.size(); ++i) {
    const ConstantScalar& scalar = scalars[i];
    if (scalar.type == ir::Type::Ref) {
      values[i] = scalar.is_pointer ? b_.emit(ir::Op::Deref, ir::Type::Ref, {b_.constant(ir::Type::I64, 0)},
                                              globals_.null_pointee().index)
                                    : b_.undef(ir::Type::Ref);
    } else {
      values[i] = scalar.is_literal ? b_.constant(scalar.type, scalar.bits)
                                    : b_.emit(ir::Op::Spec, scalar.type, {}, scalar.spec.index);
    }
    if (!scalar.is_literal || scalar.type == ir::Type::Ref) bound.scope = scope_;
  }
}

Operand FunctionReader::operand(u32 id) {
  const Definition& definition = index_[id];
  const TypeInfo& type = types_.of(definition);
  const Binding& bound = visible_binding(definition);
  return {type, bound.place != nullptr ? pointer_values(*bound.place, type) : Values(bound.values, type.value_count())};
}

ir::Value FunctionReader::scalar(u32 id, char letter) {
  const Operand value = operand(id);
  if (!value.type.is_scalar() || !ir::fits(letter, value.type.scalar))
    fail_invalid("%{} should be {}", id, letter == 'b' ? "a boolean" : letter == 'f' ? "a float" : "an integer");
  return value[0];
}

ir::Value FunctionReader::word(ir::Value value, bool is_signed) {
  if (b_.type(value) == ir::Type::I32) return value;
  require(ir::is_int(b_.type(value)), "an operand should be an integer");
  return b_.alu(is_signed ? ir::Op::I2i : ir::Op::U2u, ir::Type::I32, {value});
}

std::span<ir::Value> FunctionReader::allocate(size_t count) {
  index_.spend(count);
  return {static_cast<ir::Value*>(arena_.allocate(std::max<size_t>(count, 1) * sizeof(ir::Value), 4)), count};
}

std::span<ir::Value> FunctionReader::zeros(const TypeInfo& type) {
  scratch_types_.clear();
  types_.append_value_types(type, scratch_types_);
  const std::span<ir::Value> values = allocate(scratch_types_.size());
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = scratch_types_[i] == ir::Type::Ref ? b_.undef(ir::Type::Ref) : b_.constant(scratch_types_[i], 0);
  return values;
}

void FunctionReader::define(Instruction in, Values values) {
  Binding& bound = binding(index_[in[2]]);
  bound.values = values.data();
  bound.scope = scope_;
  if (bound.locals != nullptr)
    for (size_t i = 0; i < values.size(); ++i) b_.set(bound.locals[i], values[i]);
}

void FunctionReader::define_checked(Instruction in, ir::Args values) {
  const TypeInfo& type = result_type(in);
  scratch_types_.clear();
  types_.append_value_types(type, scratch_types_);
  const auto type_of = [&](ir::Value value) { return b_.type(value); };
  require(!type.is_boxed && !type.has_refs && std::ranges::equal(scratch_types_, values, {}, {}, type_of),
          "the result type does not fit the operands");
  const std::span<ir::Value> kept = allocate(values.size());
  std::ranges::copy(values, kept.begin());
  define(in, kept);
}

void FunctionReader::define(u32 id, const Lvalue& place) {
  Binding& bound = binding(index_[id]);
  bound.place = new (arena_.allocate(sizeof(Lvalue), alignof(Lvalue))) Lvalue(place);
  bound.scope = scope_;
}

}  // namespace weft::spirv

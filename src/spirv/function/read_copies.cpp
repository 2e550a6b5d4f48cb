// Large values. A front end loads a whole struct to take one member, or to store it elsewhere. Where nothing can change
// the memory meanwhile, such a value is only a *view* of it, which costs nothing, and a copy from it is a loop.
#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

#include "spirv/function/function_reader.h"

namespace weft::spirv {
namespace {

constexpr u32 kMaxViewLife = 128;  // in instructions, which keeps the search linear

bool passes_view_on(u32 opcode) {
  return opcode == spv::OpCompositeExtract || opcode == spv::OpCopyLogical || opcode == spv::OpCopyObject;
}

/// Different bindings may name one buffer, and shared blocks overlay each other.
bool classes_may_alias(u32 a, u32 b) {
  const auto is_buffer = [](u32 storage) {
    return storage == spv::StorageClassStorageBuffer || storage == spv::StorageClassUniform ||
           storage == spv::StorageClassPhysicalStorageBuffer;
  };
  return (is_buffer(a) && is_buffer(b)) || (a == spv::StorageClassWorkgroup && a == b);
}

/// Whether a run-time index into it costs no more than a constant one.
bool is_indexable(const Lvalue& place) {
  if (place.kind == Lvalue::Kind::Locals) return place.locals == nullptr;
  return place.storage != spv::StorageClassInput && place.storage != spv::StorageClassOutput;
}

}  // namespace

bool FunctionReader::may_write(Instruction in, const Definition& pointer) {
  const u32 opcode = in.opcode();
  const u32 storage = types_.of(pointer).storage;
  if (opcode == spv::OpLine || opcode == spv::OpNoLine || storage == spv::StorageClassPushConstant) return false;
  if (opcode == spv::OpStore || opcode == spv::OpCopyMemory) {
    const Definition& written = index_[in[1]];
    const bool are_apart =
        written.variable != kNone && pointer.variable != kNone && written.variable != pointer.variable;
    return classes_may_alias(types_.of(written).storage, storage) ||
           (types_.of(written).storage == storage && !are_apart);
  }
  if (opcode == spv::OpExtInst) return in[4] == GLSLstd450Modf || in[4] == GLSLstd450Frexp;
  return opcode == spv::OpFunctionCall || is_atomic_with_result(opcode) || index_.result_of(in) == nullptr;
}

void FunctionReader::note_large_value(const Definition& value, const BlockInfo& block) {
  if (value.opcode() == spv::OpLoad || passes_view_on(value.opcode())) large_values_.emplace_back(&value, &block);
}

void FunctionReader::find_views() {
  for (const auto& [value, block] : large_values_) {
    const Instruction made = index_.current = value->instruction;
    const bool loads = made.opcode() == spv::OpLoad;
    const u32 pointer = loads ? made[3] : is_view(made[3]) ? binding(index_[made[3]]).viewed : 0;
    if (pointer == 0 || (loads && (made.optional(4) & spv::MemoryAccessVolatileMask) != 0)) continue;
    u32 uses_left = binding(*value).use_count;
    Instruction in = made.next();
    for (u32 life = 0; uses_left != 0 && life < kMaxViewLife && in != block->terminator; ++life, in = in.next()) {
      uses_left -= in.opcode() == spv::OpStore ? in[2] == value->id : passes_view_on(in.opcode()) && in[3] == value->id;
      if (uses_left != 0 && may_write(in, index_[pointer])) break;
    }
    if (uses_left == 0) binding(*value).viewed = pointer;
  }
}

bool FunctionReader::is_view(u32 id) {
  const Binding& bound = binding(index_[id]);
  return bound.function == &function_ && bound.viewed != 0;
}

void FunctionReader::define_from(Instruction in, Lvalue place) {
  types_.require_same(result_type(in), *place.type);
  if (is_view(in[2])) return define(in[2], place);
  if (place.type->is_boxed) return copy(box_of(in), place);
  place.traits.flags |= precision_of(in) & ir::kRelaxed;
  define(in, load(place));
}

void FunctionReader::store_id(const Lvalue& place, u32 id) {
  const Definition& value = index_[id];
  const TypeInfo& type = types_.of(value);
  if (!is_view(id) && !(is_copied_by_loop(type) && globals_.constants.contains(value)))
    return store(place, operand(id));
  types_.require_same(*place.type, type);
  if (!is_view(id)) {
    // WGSL's compilers clear each array by storing a null, which needs no zeroed copy to be read from.
    const bool is_null = value.opcode() == spv::OpConstantNull || value.opcode() == spv::OpUndef;
    if (is_null) return copy(place, {.kind = Lvalue::Kind::Locals, .type = &type});
    return is_indexable(place) ? copy(place, table_place(value)) : store(place, operand(id));
  }
  const Lvalue source = *visible_binding(value).place;
  if (!is_copied_by_loop(type) || !classes_may_alias(place.storage, source.storage)) return copy(place, source);
  const Lvalue between = box_place(type, new_box(type));
  copy(between, source);
  copy(place, between);
}

// Straight code is quicker on a CPU, and a GPU's own compiler unrolls what it likes.
bool FunctionReader::is_copied_by_loop(const TypeInfo& type) const {
  constexpr u32 kMaxStraightScalars = 128;
  return type.is_boxed || (type.is_large() && (globals_.options.is_for_gpu || type.count > kMaxStraightScalars));
}

void FunctionReader::copy(const Lvalue& to, const Lvalue& from) {
  const TypeInfo& type = *from.type;
  index_.spend(1);
  require(!type.is_unsized, "a runtime array is copied");
  if (to.kind == Lvalue::Kind::Table) return;
  if (!type.is_boxed && !(is_copied_by_loop(type) && is_indexable(to) && is_indexable(from)))
    return store(to, {type, load(from)});
  if (type.is(spv::OpTypeStruct)) {
    for (u32 i = 0; i < type.length; ++i) copy(step(to, b_.word(i)), step(from, b_.word(i)));
    return;
  }
  const ir::SpecValue& length = globals_.module.spec_values[type.array_length];
  const ir::Value end =
      type.length != 0 ? b_.word(type.length) : word(b_.emit(ir::Op::Spec, length.type, {}, type.array_length.index));
  const ir::Value loop = b_.begin_loop({b_.word(0)});
  const ir::Value at = b_.function().params(loop)[0];
  b_.exit_if(b_.alu(ir::Op::Uge, {at, end}), loop);
  copy(step(to, at), step(from, at));
  b_.repeat(loop, {b_.alu(ir::Op::Iadd, {at, b_.word(1)})});
  b_.end();
}

}  // namespace weft::spirv

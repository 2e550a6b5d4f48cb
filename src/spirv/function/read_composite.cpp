// Instructions that only move scalars about, which mostly costs no IR.
#include <algorithm>

#include "spirv/function/function_reader.h"

namespace weft::spirv {

bool FunctionReader::read_composite(Instruction in) {
  switch (in.opcode()) {
    case spv::OpCompositeConstruct:
    case kOpCompositeConstructReplicateEXT: read_construct(in); break;
    case spv::OpCompositeExtract: read_extract(in); break;
    case spv::OpCompositeInsert: read_insert(in); break;
    case spv::OpVectorShuffle: read_shuffle(in); break;
    case spv::OpSelect: read_select(in); break;
    case spv::OpCopyObject:
    case spv::OpCopyLogical:
    case spv::OpExpectKHR: read_copy(in); break;
    case spv::OpVectorExtractDynamic: {
      const Operand vector = operand(in[3]);
      require(vector.type.is(spv::OpTypeVector), "an operand should be a vector");
      define_checked(in, {choose(vector.values, word_operand(in[4]))});
      break;
    }
    case spv::OpVectorInsertDynamic: {
      const Operand vector = operand(in[3]);
      const Operand component = operand(in[4]);
      const ir::Value at = word_operand(in[5]);
      require(vector.type.is(spv::OpTypeVector), "an operand should be a vector");
      types_.require_same(*vector.type.element, component.type);
      const std::span<ir::Value> values = allocate(vector.size());
      for (u32 i = 0; i < values.size(); ++i)
        values[i] = b_.alu(ir::Op::Bcsel, {b_.alu(ir::Op::Ieq, {at, b_.word(i)}), component[0], vector[i]});
      define_checked(in, Values(values));
      break;
    }
    default: return false;
  }
  return true;
}

ir::Value FunctionReader::select(ir::Value condition, ir::Value yes, ir::Value no) {
  return yes == no ? yes : b_.alu(ir::Op::Bcsel, {condition, yes, no});
}

ir::Value FunctionReader::choose(Values options, ir::Value at) {
  ir::Value chosen = options[0];
  for (u32 i = 1; i < options.size(); ++i) chosen = select(b_.alu(ir::Op::Ieq, {at, b_.word(i)}), options[i], chosen);
  return chosen;
}

void FunctionReader::read_construct(Instruction in) {
  const TypeInfo& type = result_type(in);
  const std::vector<u32> parts = parts_of(index_, types_, type, in);
  if (type.is_boxed) {
    for (u32 i = 0; i < parts.size(); ++i) store(step(box_of(in), b_.word(i)), operand(parts[i]));
    return;
  }
  const std::span<ir::Value> values = allocate(type.count);
  auto next = values.begin();
  for (const u32 id : parts) next = std::ranges::copy(operand(id).values, next).out;
  define(in, values);
}

void FunctionReader::read_extract(Instruction in) {
  if (is_view(in[3])) return define_from(in, step(*visible_binding(index_[in[3]]).place, in.from(4)));
  const Operand whole = operand(in[3]);
  if (whole.type.is_boxed) return define_from(in, step(box_place(whole.type, whole[0]), in.from(4)));
  const TypeInfo::Field part = part_at(whole.type, in.from(4));
  types_.require_same(result_type(in), *part.type);
  define(in, whole.values.subspan(part.first_scalar, part.type->count));
}

void FunctionReader::read_insert(Instruction in) {
  const Operand inserted = operand(in[3]);
  const Operand whole = operand(in[4]);
  types_.require_same(result_type(in), whole.type);
  if (whole.type.is_boxed) {
    store(box_of(in), whole);
    return store(step(box_of(in), in.from(5)), inserted);
  }
  const TypeInfo::Field part = part_at(whole.type, in.from(5));
  types_.require_same(inserted.type, *part.type);
  const std::span<ir::Value> values = allocate(whole.size());
  std::ranges::copy(whole.values, values.begin());
  std::ranges::copy(inserted.values, values.begin() + part.first_scalar);
  define(in, values);
}

void FunctionReader::read_shuffle(Instruction in) {
  const Operand first = operand(in[3]);
  const Operand second = operand(in[4]);
  const TypeInfo& type = result_type(in);
  const std::span<const u32> components = in.from(5);
  check_shuffle(type, first.type, second.type, components);
  const std::span<ir::Value> values = allocate(type.count);
  for (size_t i = 0; i < values.size(); ++i) {
    const u32 at = components[i] == kNone ? 0 : components[i];
    values[i] = at < first.size() ? first[at] : second[at - first.size()];
  }
  define(in, values);
}

void FunctionReader::read_select(Instruction in) {
  const TypeInfo& type = result_type(in);
  const Operand condition = operand(in[3]);
  const Operand yes = operand(in[4]);
  const Operand no = operand(in[5]);
  types_.require_same(type, yes.type);
  types_.require_same(type, no.type);
  require(condition.type.scalar == ir::Type::Bool &&
              (condition.size() == 1 || (type.is(spv::OpTypeVector) && condition.size() == type.count)),
          "a select's condition is not one boolean, or one for each component");
  if (type.is_boxed) {
    b_.begin_if(condition[0]);
    store(box_of(in), yes);
    b_.begin_else();
    store(box_of(in), no);
    b_.end();
    return;
  }
  if (type.scalar == ir::Type::F32) b_.float_flags = precision_of(in);
  const std::span<ir::Value> values = allocate(type.count);
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = select(condition[condition.size() == 1 ? 0 : i], yes[i], no[i]);
  define(in, values);
}

void FunctionReader::read_copy(Instruction in) {
  const TypeInfo& type = result_type(in);
  types_.require_same(type, types_.of(index_[in[3]]));
  if (is_view(in[3])) return define_from(in, *visible_binding(index_[in[3]]).place);
  if (in.opcode() == spv::OpCopyObject && visible_binding(index_[in[3]]).place != nullptr)
    return define(in[2], place(in[3]));
  if (type.is_boxed) return store(box_of(in), operand(in[3]));
  define(in, operand(in[3]).values);
}

}  // namespace weft::spirv

// Makes vectors again of the IR's scalars: superword-level parallelism, after Larsen and Amarasinghe, in its greediest
// form. The reader makes the components of a vector op one after another, and passes keep that order. So neighbours
// that apply one op to the components of one vector become one instruction, whose result can start the next:
//
//   a = v.x * s; b = v.y * s; c = a + w.x; d = b + w.y   =>   t = v * s; u = t + w
//
// A component is extracted only where something needs it alone.
#include <algorithm>

#include "spirv/writer/function_writer.h"

namespace weft::spirv {
namespace {

constexpr size_t kMaxComponents = 4;

/// Whether the op is one instruction on vectors that are all of one type.
bool is_componentwise(const ir::Function& function, const ir::Inst& inst) {
  const bool takes_scalar_counts = ir::info(inst.op).operands().ends_with("ww");
  return (opcode_for(kAluRows, inst.op) != 0 || opcode_for(kGlslRows, inst.op) != 0) && !takes_scalar_counts &&
         (ir::is_float(inst.type) || (ir::is_int(inst.type) && (inst.flags & ir::kRelaxed) == 0)) &&
         std::ranges::all_of(inst.args, [&](ir::Value arg) { return function.type(arg) == inst.type; });
}

}  // namespace

void FunctionWriter::define_components(u32 vector, std::span<const ir::Value> values, u32 count) {
  for (u32 i = 0; i < values.size(); ++i) components_[values[i]] = {.vector = vector, .index = i, .count = count};
}

u32 FunctionWriter::component_id(ir::Value value) {
  Component& component = components_[value];
  if (std::exchange(component.block, block_) != block_)
    ids_[value] = extract(type_of(value), component.vector, component.index);
  return ids_[value];
}

u32 FunctionWriter::gather(std::span<const ir::Value> values) {
  const u32 scalar = type_of(values.front());
  const auto count = static_cast<u32>(values.size());
  const Component first = components_[values.front()];
  Component second = first;
  std::vector<u32> picks;
  bool is_whole = first.count == count;
  for (const ir::Value value : values) {
    const Component& component = components_[value];
    if (second.vector == first.vector) second = component;
    if (component.count == 0 || (component.vector != first.vector && component.vector != second.vector)) break;
    is_whole &= component.vector == first.vector && component.index == picks.size();
    picks.push_back(component.index + (component.vector == first.vector ? 0 : first.count));
  }
  if (count > 1 && picks.size() == count) {
    if (is_whole) return first.vector;
    const u32 shuffled =
        emit(spv::OpVectorShuffle, out_.vector_type(scalar, count), {first.vector, second.vector}, picks);
    return out_.is_relaxed(first.vector) && out_.is_relaxed(second.vector) ? out_.relax(shuffled) : shuffled;
  }
  std::vector<u32> parts;
  for (const ir::Value value : values) parts.push_back(id(value));
  if (count == 1 || !std::ranges::all_of(values, [&](ir::Value value) { return f_[value].op == ir::Op::Const; }))
    return vector_of(scalar, parts);
  return out_.constant(spv::OpConstantComposite, out_.vector_type(scalar, count), parts);
}

std::vector<ir::Value> FunctionWriter::pack_from(ir::Value first) const {
  const ir::Inst& inst = f_[first];
  std::vector<ir::Value> pack{first};
  // Whether operand `k` of `next` is a further component of the vector that the pack takes there.
  const auto continues = [&](const ir::Inst& next, size_t k) {
    const Component& component = components_[next.args[k]];
    return component.count != 0 && std::ranges::all_of(pack, [&](ir::Value member) {
             const Component& earlier = components_[f_[member].args[k]];
             return earlier.vector == component.vector && earlier.index != component.index;
           });
  };
  for (ir::Value at = inst.next; pack.size() < kMaxComponents; at = f_[at].next) {
    const ir::Inst& next = f_[at];
    if (next.op != inst.op || next.type != inst.type || next.flags != inst.flags || !is_componentwise(f_, next)) break;
    bool is_anchored = false, is_independent = true;
    for (size_t k = 0; k < next.args.size(); ++k) {
      is_anchored |= continues(next, k);
      is_independent &= std::ranges::count(pack, next.args[k]) == 0;
    }
    if (!is_anchored || !is_independent) break;
    pack.push_back(at);
  }
  return pack;
}

bool FunctionWriter::write_pack(ir::Value first) {
  const ir::Inst& inst = f_[first];
  if (f_[inst.next].op != inst.op || !out_.is_native(inst.type) || !is_componentwise(f_, inst)) return false;
  const std::vector<ir::Value> pack = pack_from(first);
  if (pack.size() == 1) return false;

  std::vector<std::vector<ir::Value>> columns(inst.args.size());
  for (const ir::Value member : pack)
    for (size_t k = 0; k < columns.size(); ++k) columns[k].push_back(f_[member].args[k]);
  const auto is_splat = [](const std::vector<ir::Value>& column) {
    return std::ranges::all_of(column, [&](ir::Value value) { return value == column.front(); });
  };
  u32 opcode = opcode_for(kAluRows, inst.op);
  if (inst.op == ir::Op::Fmul && is_splat(columns.front())) std::swap(columns.front(), columns.back());
  if (inst.op == ir::Op::Fmul && is_splat(columns.back())) {
    opcode = spv::OpVectorTimesScalar;
    columns.back().resize(1);
  }
  std::vector<u32> operands;
  operands.reserve(columns.size());
  for (const std::vector<ir::Value>& column : columns) operands.push_back(gather(column));
  const u32 type = out_.vector_type(type_of(first), pack.size());
  const u32 vector = opcode != 0 ? emit(opcode, type, operands) : glsl(opcode_for(kGlslRows, inst.op), type, operands);
  define_components(with_precision(with_float_flags(vector, inst), inst), pack, pack.size());
  return true;
}

}  // namespace weft::spirv

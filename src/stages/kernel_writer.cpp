#include "stages/kernel_writer.h"

#include <algorithm>

#include "opt/paths.h"

namespace weft::stages {

using ir::Op;
using ir::Type;

UInts words_of(const ir::Port& port, ir::Value scalar) {
  ir::Builder& b = lang::builder();
  const auto word = [&](Op op, ir::Value value) { return lang::wrap<UInt>(b.alu(op, Type::I32, {value})); };
  switch (port.type) {
    case Type::Bool: return {word(Op::B2i, scalar)};
    case Type::I8:
    case Type::I16: return {word(port.is_signed ? Op::I2i : Op::U2u, scalar)};
    case Type::I32: return {lang::wrap<UInt>(scalar)};
    case Type::F16: return {word(Op::Bitcast, b.alu(Op::F2f, Type::F32, {scalar}))};
    case Type::F32: return {word(Op::Bitcast, scalar)};
    default: return {word(Op::Unpack64X, scalar), word(Op::Unpack64Y, scalar)};
  }
}

ir::Value scalar_of(const ir::Port& port, const UInt& low, const UInt& high) {
  ir::Builder& b = lang::builder();
  switch (port.type) {
    case Type::Bool: return lang::unwrap(low != 0);
    case Type::I8:
    case Type::I16: return b.alu(Op::U2u, port.type, {lang::unwrap(low)});
    case Type::I32: return lang::unwrap(low);
    case Type::F16: return lang::unwrap(convert<jit::Half>(bit_cast<float>(low)));
    case Type::F32: return lang::unwrap(bit_cast<float>(low));
    default: return b.alu(Op::Pack64, port.type, {lang::unwrap(low), lang::unwrap(high)});
  }
}

void KernelWriter::rewrite(ir::Value value) {
  const ir::Inst& inst = in[value];
  if (inst.op != Op::Load && inst.op != Op::AtCentroid && inst.op != Op::AtSample && inst.op != Op::AtOffset)
    return copy(value);
  const ir::Inst& root = in[opt::root_of(in, inst.args[0])];
  const ir::Variable* variable = opt::variable_of(shader_.module, root);
  if (variable == nullptr || variable->storage != ir::Storage::Input)
    return bind(value, b.emit(Op::Load, inst.type, {map(inst.args[0])}, 0, inst.flags));
  const std::vector<NamedPort> named = ports_named(shader_.inputs, inst.args[0], inst.type);
  bind(value, named.empty() ? b.constant(inst.type, 0) : named_input(named, inst));
}

ir::Value KernelWriter::named_input(std::span<const NamedPort> named, const ir::Inst& read) {
  ir::Value chosen = input(named[0].port, read);
  for (const NamedPort& other : named.subspan(1))
    chosen = b.alu(Op::Bcsel, {other.condition, input(other.port, read), chosen});
  return chosen;
}

std::vector<NamedPort> KernelWriter::ports_named(std::span<const ir::Port> ports, ir::Value ref, Type type) {
  std::vector<ir::Value> indices;  // from the last step to the first
  for (; opt::is_step(in[ref].op); ref = in[ref].args[0])
    indices.push_back(in[ref].op == Op::Member ? b.word(in[ref].as<ir::Step>().index) : map(in[ref].args[1]));

  const ir::VariableId variable(in[ref].imm);
  std::vector<NamedPort> named;
  for (const ir::Port& port : ports) {
    if (port.variable != variable || port.type != type || port.path.size() + port.is_per_vertex != indices.size())
      continue;
    ir::Value is_named = b.boolean(true);
    for (size_t step = 0; step < port.path.size(); ++step) {
      const ir::Value index = indices[port.path.size() - 1 - step];
      if (b.function().is_constant(index, port.path[step])) continue;
      const ir::Value matches = b.alu(Op::Ieq, {index, b.word(port.path[step])});
      is_named = b.function().is_constant(matches, 0) ? matches : b.alu(Op::Iand, {is_named, matches});
      if (b.function().is_constant(is_named, 0)) break;
    }
    if (b.function().is_constant(is_named, 0)) continue;
    named.push_back({port, is_named, port.is_per_vertex ? indices.back() : ir::Value()});
  }
  return named;
}

ir::Value KernelWriter::output(const ir::Port& port) {
  const ir::Module& module = shader_.module;
  ir::Value ref = b.emit(Op::Variable, Type::Ref, {}, port.variable.index);
  ir::DataTypeId type = module.variables[port.variable].type;
  for (const u32 index : port.path) {
    const ir::DataType& parent = module.types[type];
    const bool is_member = parent.kind == ir::DataType::Kind::Struct;
    ref = is_member ? b.emit(Op::Member, Type::Ref, {ref}, to_imm(ir::Step{type, index}))
                    : b.emit(Op::Element, Type::Ref, {ref, b.word(index)}, to_imm(ir::Step{type}));
    type = is_member ? parent.members[index].type : parent.element;
  }
  return b.emit(Op::Load, port.type, {ref});
}

UInts KernelWriter::output_record(const VertexLayout& layout) {
  UInts record(layout.words(), UInt(0));
  for (const ir::Port& port : shader_.outputs) {
    const std::optional<u32> low = layout.find(port.slot);
    const std::optional<u32> high = bit_width(port.type) == 64 ? layout.find(port.slot.next()) : std::nullopt;
    if (!low && !high) continue;
    const UInts words = words_of(port, output(port));
    if (low) record[*low] = words[0];
    if (high) record[*high] = words[1];
  }
  return record;
}

ir::Module KernelWriter::finish() {
  ir::Module module = shader_.module;
  b.function().name = in.name;
  module.main() = b.finish();
  module.stage = ir::Stage::Compute;
  for (ir::Variable& variable : module.variables) {
    if (variable.storage != ir::Storage::Input && variable.storage != ir::Storage::Output) continue;
    variable.is_zeroed = variable.storage == ir::Storage::Output;
    variable.storage = ir::Storage::Private;
  }
  return module;
}

}  // namespace weft::stages

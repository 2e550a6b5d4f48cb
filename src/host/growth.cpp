#include "host/growth.h"

#include <bit>
#include <cmath>
#include <cstring>

namespace weft::host {
namespace {

using ir::Op;

Growth known(double value, bool is_loaded = false) {
  return {.start = value, .is_known = true, .is_loaded = is_loaded};
}

Growth known_bits(u64 bits, ir::Type type, bool is_loaded) {
  return is_int(type) ? known(static_cast<double>(static_cast<i64>(ir::sign_extend(type, bits))), is_loaded)
                      : Growth{.has_unknown = true};
}

Growth scaled(Growth growth, double factor) {
  growth.per_group *= factor;
  growth.start *= factor;
  return growth;
}

Growth sum_of(const Growth& a, const Growth& b) {
  return {.axes = a.axes | b.axes,
          .is_linear = a.is_linear && b.is_linear && std::popcount(a.axes | b.axes) <= 1,
          .per_group = a.per_group + b.per_group,
          .start = a.start + b.start,
          .is_known = a.is_known && b.is_known,
          .is_loaded = a.is_loaded || b.is_loaded,
          .has_unknown = a.has_unknown || b.has_unknown,
          .uses_group_count = a.uses_group_count || b.uses_group_count,
          .strides_over_all = a.strides_over_all || b.strides_over_all};
}

/// Any function of the two.
Growth mixture_of(const Growth& a, const Growth& b) {
  Growth mixed = sum_of(a, b);
  mixed.is_linear = mixed.axes == 0;
  mixed.start = 0;
  mixed.is_known = false;
  mixed.has_unknown = true;
  return mixed;
}

}  // namespace

GrowthAnalysis::GrowthAnalysis(const ir::Module& module, const abi::Launch& launch,
                               std::span<const std::span<std::byte>> addressable)
    : types(module),
      module_(module),
      function_(module.main()),
      launch_(launch),
      addressable_(addressable),
      growths_(function_.size()),
      referents_(function_.size()),
      is_reached_(function_.size()) {
  // The second walk knows what each loop adds to its params.
  for (int walk = 0; walk < 2; ++walk) {
    for (const ir::Value value : function_.values())
      if (function_[value].op == Op::Result) is_reached_[value] = 0;
    for (const ir::Value value : function_.values()) {
      const ir::Inst& inst = function_[value];
      if (inst.op == Op::Param || inst.op == Op::Result) continue;
      if (inst.type == ir::Type::Ref) referents_[value] = referent_of(inst);
      growths_[value] = growth_of(value);
      for (const ir::Value result : inst.results)
        if (!has(inst.op, ir::kConstruct)) growths_[result] = {.has_unknown = true};
      pass_on(value);
    }
  }
}

void GrowthAnalysis::pass_on(ir::Value terminator) {
  const ir::Inst& inst = function_[terminator];
  const ir::ValueRange receivers = function_.receivers(terminator);
  for (u32 i = 0; i < receivers.size(); ++i) {
    Growth& received = growths_[receivers[i]];
    const Growth given = growths_[inst.args[i]];
    if (std::exchange(is_reached_[receivers[i]], 1) == 0) {
      received = given;
      if (inst.op == Op::Loop) received.is_known = false;
    } else if (inst.op == Op::Exit) {
      received = mixture_of(received, given);
    } else if (inst.op == Op::Repeat) {
      const bool is_stepped = given.is_linear && !given.has_unknown && given.axes != 0;
      received.strides_over_all |=
          given.uses_group_count || (is_stepped && given.start - received.start == received.per_group);
      received.is_linear &= given.axes == received.axes;
      received.axes |= given.axes;
      received.has_unknown = true;
    }
  }
}

Growth GrowthAnalysis::growth_of(ir::Value value) const {
  const ir::Inst& inst = function_[value];
  switch (inst.op) {
    case Op::Const: return known_bits(inst.imm, inst.type, false);
    case Op::GlobalId:
      return {.axes = 1U << inst.imm, .per_group = static_cast<double>(module_.local_size()[inst.imm])};
    case Op::GroupId: return {.axes = 1U << inst.imm, .per_group = 1};
    case Op::GroupCount: return {.has_unknown = true, .uses_group_count = true};
    case Op::LocalId:
    case Op::LocalIndex:
    case Op::SubgroupId:
    case Op::SubgroupLane: return {};
    case Op::ArrayLength:
      if (const auto count = length(inst.args[0], ir::DataTypeId(inst.imm)))
        return known(static_cast<double>(*count), true);
      return {.has_unknown = true};
    case Op::Load: {
      const std::span<const std::byte> bytes = referents_[inst.args[0]].bytes;
      u64 bits = 0;
      if (!is_int(inst.type) || bytes.size() < ir::byte_size(inst.type)) return {.has_unknown = true};
      std::memcpy(&bits, bytes.data(), ir::byte_size(inst.type));
      return known_bits(bits, inst.type, true);
    }
    default: return has(inst.op, ir::kAlu) ? arithmetic(inst) : Growth{.has_unknown = true};
  }
}

Growth GrowthAnalysis::arithmetic(const ir::Inst& inst) const {
  const Growth& a = growths_[inst.args[0]];
  const Growth& b = growths_[inst.args.back()];
  const auto times = [](const Growth& growth, double factor, const Growth& source) {
    Growth product = scaled(growth, factor);
    product.is_loaded |= source.is_loaded;
    if (product.is_known) product.start = std::trunc(product.start);
    return product;
  };
  switch (inst.op) {
    case Op::I2i:
    case Op::U2u: return a;
    case Op::Iadd: return sum_of(a, b);
    case Op::Isub: return sum_of(a, scaled(b, -1));
    case Op::Imul:
      if (a.is_known || b.is_known) return b.is_known ? times(a, b.start, b) : times(b, a.start, a);
      break;
    case Op::Ishl:
    case Op::Ushr:
    case Op::Ishr:
      if (b.is_known) return times(a, std::exp2(inst.op == Op::Ishl ? b.start : -b.start), b);
      break;
    case Op::Udiv:
    case Op::Idiv:
      if (b.is_known && b.start > 0) return times(a, 1 / b.start, b);
      break;
    case Op::Umin:
    case Op::Imin:
    case Op::Umax:
    case Op::Imax:  // A clamp bites only at the ends.
      if ((a.axes == 0) != (b.axes == 0)) return a.axes != 0 ? a : b;
      break;
    default: break;
  }
  Growth mixed;
  for (const ir::Value operand : inst.args) mixed = mixture_of(mixed, growths_[operand]);
  return mixed;
}

Referent GrowthAnalysis::referent_of(const ir::Inst& inst) const {
  const auto one_of = [](Referent referent, std::span<const abi::Descriptor> descriptors) {
    referent.descriptors = descriptors;
    if (!descriptors.empty()) referent.bytes = {descriptors[0].data, descriptors[0].size};
    return referent;
  };
  if (inst.op == Op::Variable) {
    const ir::Variable& variable = module_.variables[ir::VariableId(inst.imm)];
    if (variable.storage == ir::Storage::Push) return {.bytes = launch_.push};
    if (!has_descriptor(variable.storage)) return {};
    const abi::Binding& binding = launch_.bindings[inst.imm];
    return one_of({.is_users = true, .name = variable.name}, {binding.descriptors, binding.count});
  }
  if (inst.op == Op::Deref) {
    const Growth& address = growths_[inst.args[0]];
    for (const std::span<std::byte> buffer : addressable_)
      if (address.is_known && address.start == static_cast<double>(reinterpret_cast<uintptr_t>(buffer.data())))
        return {.bytes = buffer, .is_users = true};
  }
  if (inst.op != Op::Member && inst.op != Op::Element) return {};

  Referent inner = referents_[inst.args[0]];
  const auto step = inst.as<ir::Step>();
  const Growth index = inst.op == Op::Member ? known(step.index) : growths_[inst.args[1]];
  const bool is_constant = index.is_known && index.start >= 0 && index.start < 0x1p32;
  const u64 at = is_constant ? static_cast<u64>(index.start) : 0;
  if (inst.op == Op::Element && !inner.descriptors.empty())
    return is_constant && at < inner.descriptors.size() ? one_of(inner, inner.descriptors.subspan(at, 1)) : Referent();
  const ir::Layout& layout = types.layout(step.parent);
  const u64 offset = inst.op == Op::Member ? layout.offsets[at] : at * layout.stride;
  if (inst.op == Op::Member && !types[step.parent].members[at].name.empty())
    inner.name = types[step.parent].members[at].name;
  inner.bytes =
      is_constant && offset <= inner.bytes.size() ? inner.bytes.subspan(offset) : std::span<const std::byte>();
  inner.descriptors = {};
  return inner;
}

std::optional<u64> GrowthAnalysis::length(ir::Value ref, ir::DataTypeId id) const {
  const Referent& array = referents_[ref];
  if (!array.descriptors.empty()) return array.descriptors.size();
  if (types[id].kind == ir::DataType::Kind::Array) return types.element_count(id, 0);
  if (types[id].kind != ir::DataType::Kind::RuntimeArray || array.bytes.data() == nullptr ||
      types.layout(id).stride == 0)
    return std::nullopt;
  return array.bytes.size() / types.layout(id).stride;
}

}  // namespace weft::host

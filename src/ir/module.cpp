#include "ir/module.h"

#include <algorithm>

#include "ir/evaluate.h"

namespace weft::ir {
namespace {

// Sizes stop growing here, far past every limit, so that nested arrays cannot wrap them.
constexpr u64 kHugeSize = u64{1} << 40;

u64 round_up(u64 size, u32 alignment) { return (size + alignment - 1) / alignment * alignment; }

Layout struct_layout(const DataType& type, const Table<DataTypeId, Layout>& known) {
  Layout layout;
  for (const Member& member : type.members) {
    const Layout& inner = known[member.type];
    layout.offsets.push_back(type.has_layout ? member.offset : round_up(layout.size, inner.alignment));
    layout.size = std::min(std::max(layout.size, layout.offsets.back() + inner.size), kHugeSize);
    layout.alignment = std::max(layout.alignment, inner.alignment);
  }
  if (!type.has_layout) layout.size = round_up(layout.size, layout.alignment);
  return layout;
}

Layout array_layout(const DataType& type, const Layout& element, u64 length) {
  const u64 stride = type.has_layout ? type.stride : round_up(element.size, element.alignment);
  if (length == 0) return {0, element.alignment, stride};
  const bool is_huge = stride != 0 && length > kHugeSize / stride;
  return {is_huge ? kHugeSize : (length - 1) * stride + element.size, element.alignment, stride};
}

// In order, not by recursion: entries are shared, and a walk of the tree could take exponential time.
std::vector<u64> first_values(const Module& module, u32 count) {
  std::vector<u64> known(count);
  for (u32 i = 0; i < count; ++i) {
    const SpecValue& value = module.spec_values[SpecId(i)];
    known[i] = value.bits;
    if (!has(value.op, kAlu)) continue;
    const auto operand = [&](int k) { return value.args[k] ? known[value.args[k].index] : 0; };
    known[i] =
        evaluate(value.op, module.spec_values[value.args[0]].type, value.type, {operand(0), operand(1), operand(2)});
  }
  return known;
}

}  // namespace

std::optional<u32> find_decoration(std::span<const Decoration> decorations, u32 number) {
  for (const Decoration& decoration : decorations)
    if (decoration[0] == number) return decoration.size() > 1 ? decoration[1] : 0;
  return std::nullopt;
}

u64 Module::value_of(SpecId id) const {
  if (!has(spec_values[id].op, kAlu)) return spec_values[id].bits;
  return first_values(*this, id.index + 1).back();
}

std::array<u32, 3> Module::local_size() const {
  std::array<u32, 3> size{};
  for (int axis = 0; axis < 3; ++axis)
    size[axis] = workgroup_size[axis] ? static_cast<u32>(value_of(workgroup_size[axis])) : 1;
  return size;
}

u32 Module::invocation_count() const {
  u64 count = 1;
  for (const u32 size : local_size()) count = std::min<u64>(count * size, ~0U);
  return static_cast<u32>(count);
}

Table<DataTypeId, Layout> Module::layouts() const {
  using Kind = DataType::Kind;
  Table<DataTypeId, Layout> known;
  known.reserve(types.size());
  const std::vector<u64> values = first_values(*this, spec_values.size());
  for (const DataType& type : types) {
    switch (type.kind) {
      case Kind::Scalar:
      case Kind::Address: known.add({byte_size(type.scalar), byte_size(type.scalar)}); break;
      case Kind::Vector:
      case Kind::Matrix:
      case Kind::Array: known.add(array_layout(type, known[type.element], values[type.length.index])); break;
      case Kind::RuntimeArray: known.add(array_layout(type, known[type.element], 0)); break;
      case Kind::Struct: known.add(struct_layout(type, known)); break;
      default: known.add({});
    }
  }
  return known;
}

}  // namespace weft::ir

#include "lower/soft_layout.h"

#include <algorithm>

#include "base/fail.h"

namespace weft::lower {

SoftLayout::SoftLayout(ir::Module& module, SoftTypes soft) : module_(module), old_(std::exchange(module.types, {})) {
  const ir::DataTypeId word = module.types.add({.scalar = ir::Type::I32});
  pair = add_sequence(ir::DataType::Kind::Vector, word, 2, 0);
  quad = add_sequence(ir::DataType::Kind::Vector, word, 4, 0);

  for (const ir::DataTypeId id : old_.ids()) {
    const ir::DataType& type = old_[id];
    if (type.kind == ir::DataType::Kind::Address && soft.int64)
      fail_unsupported("--soft-int64 cannot keep a buffer device address");
    const auto some_part = [&](const Table<ir::DataTypeId, u8>& holds) {
      if (type.element) return type.kind != ir::DataType::Kind::Address && holds[type.element] != 0;
      return std::ranges::any_of(type.members, [&](const ir::Member& member) { return holds[member.type] != 0; });
    };
    const bool holds_soft = type.kind == ir::DataType::Kind::Scalar ? soft.has(type.scalar) : some_part(holds_soft_);
    holds_soft_.add(holds_soft);
    holds_three_vector_.add(is_three_vector(id) || some_part(holds_three_vector_));
    is_tight_.add(is_tightly_packed(id));
    for (auto& replacements : replacements_) replacements.add({});
    if (!holds_soft) replace(id, {});
  }
  // An address may point to a later type.
  for (const ir::DataTypeId id : old_.ids()) {
    if (old_[id].kind != ir::DataType::Kind::Address) continue;
    const ir::DataTypeId pointee = replace(old_[id].element, kBuffer);
    module.types[replace(id, {})].element = pointee;
  }
}

bool SoftLayout::is_row_major(ir::DataTypeId type) const {
  return is_soft(type, ir::DataType::Kind::Matrix) && old_[type].has_layout &&
         old_[type].stride < old_[old_[type].element].stride;
}

/// Whether it has three-vectors 24 bytes apart. Only scalar layout allows that, and it allows pairs too.
bool SoftLayout::is_tightly_packed(ir::DataTypeId id) const {
  const ir::DataType& type = old_[id];
  if (!holds_soft_[id]) return false;
  if (is_row_major(id)) return length(id) == 3 && old_[type.element].stride < 32;
  if (type.element)
    return is_three_vector(type.element) ? type.has_layout && type.stride < 32 : is_tight_[type.element];
  return std::any_of(type.members.begin(), type.members.end(),
                     [&](const ir::Member& member) { return is_tight_[member.type]; });
}

SoftLayout::Form SoftLayout::form_of(const ir::Variable& variable) const {
  switch (variable.storage) {
    case ir::Storage::Input:
    case ir::Storage::Output: return {.has_quads = true};
    case ir::Storage::Uniform: return {.has_layout = true, .has_quads = !is_tight_[variable.type]};
    case ir::Storage::Buffer:
    case ir::Storage::Push: return kBuffer;
    default: return {.has_layout = old_[variable.type].has_layout};
  }
}

ir::DataTypeId SoftLayout::replace(ir::DataTypeId type, Form form) {
  ir::DataTypeId& known = replacements_[holds_soft_[type] ? 2 * form.has_layout + form.has_quads : 0][type];
  if (!known) known = make(type, form);
  return known;
}

std::optional<u32> SoftLayout::tail_of(ir::DataTypeId structure, u32 member, Form form) const {
  const std::vector<ir::Member>& members = old_[structure].members;
  if (!form.has_quads || !form.has_layout || !is_three_vector(members[member].type)) return std::nullopt;
  return members.size() + std::count_if(members.begin(), members.begin() + member,
                                        [&](const ir::Member& earlier) { return is_three_vector(earlier.type); });
}

/// A stride of 0 leaves it with no layout.
ir::DataTypeId SoftLayout::add_sequence(ir::DataType::Kind kind, ir::DataTypeId element, u64 length, u32 stride) {
  return module_.types.add({.kind = kind,
                            .has_layout = stride != 0,
                            .element = element,
                            .length = module_.literal(length),
                            .stride = stride});
}

ir::DataTypeId SoftLayout::vector(u64 length, Form form) {
  if (!form.has_quads) return add_sequence(ir::DataType::Kind::Array, pair, length, form.has_layout ? 8 : 0);
  return length == 2 ? quad : add_sequence(ir::DataType::Kind::Array, quad, 2, form.has_layout ? 16 : 0);
}

ir::DataTypeId SoftLayout::make(ir::DataTypeId id, Form form) {
  ir::DataType type = old_[id];
  if (is_soft(id, ir::DataType::Kind::Scalar)) return pair;
  if (is_soft(id, ir::DataType::Kind::Vector)) return vector(length(id), form);
  if (is_row_major(id))
    return add_sequence(ir::DataType::Kind::Array, vector(length(id), form), length(type.element),
                        old_[type.element].stride);
  if (type.kind == ir::DataType::Kind::Struct) return module_.types.add(with_members_replaced(id, form));
  if (is_soft(id, ir::DataType::Kind::Matrix)) type.kind = ir::DataType::Kind::Array;
  if (type.element && type.kind != ir::DataType::Kind::Address) type.element = replace(type.element, form);
  return module_.types.add(std::move(type));
}

ir::DataType SoftLayout::with_members_replaced(ir::DataTypeId structure, Form form) {
  ir::DataType type = old_[structure];
  for (u32 i = 0; i < old_[structure].members.size(); ++i) {
    ir::Member member = type.members[i];
    const bool has_tail = tail_of(structure, i, form).has_value();
    type.members[i].type = has_tail ? quad : replace(member.type, form);
    if (has_tail) type.members.push_back({member.name + "_z", pair, member.offset + 16, std::move(member.decorations)});
  }
  return type;
}

}  // namespace weft::lower

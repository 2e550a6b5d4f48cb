#include "push_block.h"

#include <algorithm>

#include "numbers.h"

namespace weft::api {

PushBlock::PushBlock(const binding::Descriptors& descriptors) : types_(descriptors.types) {
  for (const ir::VariableId id : descriptors.module.variables.ids()) {
    const ir::Variable& variable = descriptors.module.variables[id];
    if (variable.storage != ir::Storage::Push || (type_ && !descriptors.is_used(id))) continue;
    type_ = variable.type;
    is_missing_.assign(types_[type_].members.size(), descriptors.is_used(id));
  }
  if (type_ && types_.byte_size(type_, 0) > bytes.size())
    fail_limit("the push constants are past the limit of {} bytes", bytes.size());
}

size_t PushBlock::find(std::string_view name) const {
  if (!type_) fail_invalid("the shader has no push constants");
  for (size_t i = 0; i < is_missing_.size(); ++i)
    if (types_.member_name(type_, i) == name) return i;
  fail_invalid("the shader has no push constant `{}`. It has {}", name, types_.describe(type_));
}

void PushBlock::set_number(std::string_view name, const Number& value) {
  const size_t index = find(name);
  const ir::DataTypeId type = types_[type_].members[index].type;
  const binding::ScalarType scalar = types_.scalar_type(type);
  if (scalar.type == ir::Type::Void) fail_invalid("`{}` is a {}, not one number", name, types_.describe(type));
  const u64 bits = bits_as(value, scalar, name);
  set_bytes(name, std::as_bytes(std::span(&bits, 1)).first(byte_size(scalar.type)));
}

void PushBlock::set_bytes(std::string_view name, std::span<const std::byte> given) {
  const bool is_whole = name.empty() && type_;
  const size_t index = is_whole ? 0 : find(name);
  const ir::DataTypeId type = is_whole ? type_ : types_[type_].members[index].type;
  const u64 size = types_.byte_size(type, 0);
  // A C++ structure may end in padding that the shader's size leaves out.
  constexpr u64 kPadding = 16;
  const u64 most = types_[type].members.empty() ? size : (size + kPadding - 1) / kPadding * kPadding;
  if (given.size() < size || given.size() > most)
    fail_invalid("{} bytes were given for push constants of {} bytes: {} {}", given.size(), size, types_.describe(type),
                 name);
  std::copy_n(given.begin(), size, bytes.begin() + (is_whole ? 0 : types_.layout(type_).offsets[index]));
  std::fill_n(is_missing_.begin() + index, is_whole ? is_missing_.size() : 1, false);
}

void PushBlock::note_missing(binding::Descriptors& descriptors) const {
  for (size_t i = 0; i < is_missing_.size(); ++i)
    if (is_missing_[i])
      descriptors.note_missing(fmt::format("{} (push constant): {}", types_.member_name(type_, i),
                                           types_.describe(types_[type_].members[i].type)));
}

}  // namespace weft::api

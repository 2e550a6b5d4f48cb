#include "binding/data_types.h"

#include "base/fail.h"

namespace weft::binding {
namespace {

/// What GLSL puts before "vec" or "mat".
std::string vector_prefix(ScalarType type) {
  const char* sign = type.is_signed ? "i" : "u";
  switch (type.type) {
    case ir::Type::Bool: return "b";
    case ir::Type::F16: return "f16";
    case ir::Type::F32: return "";
    case ir::Type::F64: return "d";
    case ir::Type::I32: return sign;
    default: return fmt::format("{}{}", sign, ir::bit_width(type.type));
  }
}

}  // namespace

DataTypes::DataTypes(const ir::Module& module) : module_(module), layouts_(module.layouts()) {
  for (const ir::DataType& type : module.types) counts_.add(type.length ? module.value_of(type.length) : 0);
}

bool DataTypes::has_elements(ir::DataTypeId id) const {
  return module_.types[id].kind >= Kind::Vector && module_.types[id].kind <= Kind::RuntimeArray;
}

u64 DataTypes::element_count(ir::DataTypeId id, u64 length) const {
  return module_.types[id].kind == Kind::RuntimeArray ? length : counts_[id];
}

ScalarType DataTypes::scalar_type(ir::DataTypeId id) const {
  const ir::DataType& type = module_.types[id];
  return {type.scalar, type.is_signed && ir::is_int(type.scalar)};
}

std::optional<DataTypes::Tail> DataTypes::tail(ir::DataTypeId id) const {
  u64 offset = 0;
  for (; !module_.types[id].members.empty(); id = module_.types[id].members.back().type)
    offset += layouts_[id].offsets.back();
  if (module_.types[id].kind != Kind::RuntimeArray || layouts_[id].stride == 0) return std::nullopt;
  return Tail{module_.types[id].element, offset, layouts_[id].stride};
}

u64 DataTypes::byte_size(ir::DataTypeId id, u64 length) const {
  const std::optional<Tail> end = tail(id);
  return std::max(layouts_[id].size, end ? end->offset + length * end->stride : 0);
}

u64 DataTypes::scalar_count(ir::DataTypeId id, u64 length) const {
  const ir::DataType& type = module_.types[id];
  if (has_elements(id)) return element_count(id, length) * scalar_count(type.element, length);
  u64 count = type.kind != Kind::Struct;
  for (const ir::Member& member : type.members) count += scalar_count(member.type, length);
  return count;
}

std::string DataTypes::member_name(ir::DataTypeId id, size_t member) const {
  const std::string& name = module_.types[id].members[member].name;
  return name.empty() ? std::to_string(member) : name;
}

std::string DataTypes::describe(ir::DataTypeId id, bool shows_members) const {
  std::string brackets;
  for (; module_.types[id].kind == Kind::Array || module_.types[id].kind == Kind::RuntimeArray;
       id = module_.types[id].element)
    brackets += module_.types[id].kind == Kind::Array ? fmt::format("[{}]", counts_[id]) : "[]";
  const ir::DataType& type = module_.types[id];
  switch (type.kind) {
    case Kind::Scalar: return name_of(scalar_type(id)) + brackets;
    case Kind::Vector: return fmt::format("{}vec{}{}", vector_prefix(scalar_type(type.element)), counts_[id], brackets);
    case Kind::Matrix:
      return fmt::format("{}mat{}x{}{}", vector_prefix(scalar_type(module_.types[type.element].element)), counts_[id],
                         counts_[type.element], brackets);
    case Kind::Address: return "address" + brackets;
    case Kind::Image: return "image" + brackets;
    case Kind::Sampler: return "sampler" + brackets;
    case Kind::SampledImage: return "sampled image" + brackets;
    default: break;
  }
  if (!shows_members) return (type.name.empty() ? "struct" : type.name) + brackets;
  std::string members;
  for (size_t i = 0; i < type.members.size(); ++i)
    members += fmt::format("{} {}; ", describe(type.members[i].type, false), member_name(id, i));
  return fmt::format("{{ {}}}{}", members, brackets);
}

}  // namespace weft::binding

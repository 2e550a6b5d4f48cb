#include "binding/descriptors.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"

namespace weft::binding {
namespace {

constexpr u32 kMaxDescriptorsInArray = 1 << 16;
constexpr size_t kMostListed = 64;

bool is_of_kind(const ir::Variable& variable, bool wants_buffer) {
  return ir::has_descriptor(variable.storage) && (variable.storage != ir::Storage::Resource) == wants_buffer;
}

}  // namespace

Table<ir::VariableId, u8> used_variables(const ir::Module& module) {
  Table<ir::VariableId, u8> is_used(module.variables.size());
  for (const ir::Function& function : module.functions)
    for (const ir::Value value : function.values())
      if (function[value].op == ir::Op::Variable) is_used[ir::VariableId(function[value].imm)] = 1;
  return is_used;
}

std::string_view take_word(std::string_view& path) {
  const std::string_view word = path.substr(0, path.find_first_of(".["));
  path.remove_prefix(word.size());
  return word;
}

std::optional<u32> take_index(std::string_view& path) {
  const size_t end = path.find(']');
  if (!path.starts_with('[') || end == std::string_view::npos) return std::nullopt;
  const std::optional<u64> index = parse_scalar(path.substr(1, end - 1), {ir::Type::I32});
  if (index) path.remove_prefix(end + 1);
  return index;
}

Descriptors::Descriptors(const ir::Module& interface, Table<ir::VariableId, u8> is_used)
    : module(interface), types(interface), is_used_(std::move(is_used)), arrays_(interface.variables.size()) {}

ir::DataTypeId Descriptors::type_of(ir::VariableId id) const {
  const ir::DataTypeId type = module.variables[id].type;
  return is_array(id) ? types[type].element : type;
}

Descriptors::Key Descriptors::key_of(Slot slot) const {
  const ir::Variable& variable = module.variables[slot.variable];
  const Class kind = variable.storage == ir::Storage::Buffer    ? Class::StorageBuffer
                     : variable.storage == ir::Storage::Uniform ? Class::UniformBuffer
                     : types[type_of(slot.variable)].is_storage ? Class::StorageImage
                                                                : Class::Sampled;
  return {variable.set, variable.binding, kind, slot.index};
}

void Descriptors::claim(Slot slot) {
  if (types[type_of(slot.variable)].kind == ir::DataType::Kind::Sampler) return;  // It leaves the image as it is.
  const ir::VariableId first = claims_.emplace(key_of(slot), slot.variable).first->second;
  if (first != slot.variable)
    fail_invalid(
        "these have one binding, so the second would replace the first; give one, or bind them apart:\n  {}\n  {}",
        describe({first, slot.index}), describe(slot));
}

std::string Descriptors::name_of(Slot slot) const {
  const ir::Variable& variable = module.variables[slot.variable];
  std::string name = variable.name.empty() ? types[type_of(slot.variable)].name : variable.name;
  if (name.empty()) name = fmt::format("{}:{}", variable.set, variable.binding);
  return is_array(slot.variable) ? fmt::format("{}[{}]", name, slot.index) : name;
}

std::string Descriptors::describe(Slot slot) const {
  const ir::Variable& variable = module.variables[slot.variable];
  return fmt::format("{} (set {}, binding {}): {}", name_of(slot), variable.set, variable.binding,
                     types.describe(type_of(slot.variable)));
}

std::vector<ir::VariableId> Descriptors::candidates(std::string_view name, bool wants_buffer, bool& is_member) const {
  const auto having = [&](auto matches) {
    std::vector<ir::VariableId> found;
    for (const ir::VariableId id : module.variables.ids())
      if (is_of_kind(module.variables[id], wants_buffer) && matches(module.variables[id], id)) found.push_back(id);
    return found;
  };
  std::vector<ir::VariableId> found = having([&](const ir::Variable& variable, ir::VariableId) {
    return variable.name == name || name == std::to_string(variable.binding) ||
           name == fmt::format("{}:{}", variable.set, variable.binding);
  });
  if (found.empty()) found = having([&](const auto&, ir::VariableId id) { return types[type_of(id)].name == name; });
  is_member = found.empty();
  if (!is_member) return found;
  return having([&](const auto&, ir::VariableId id) {
    const std::vector<ir::Member>& members = types[type_of(id)].members;
    return !is_array(id) && std::any_of(members.begin(), members.end(), [&](const auto& m) { return m.name == name; });
  });
}

void Descriptors::fail_unknown(std::string_view name, bool wants_buffer) const {
  std::string known;
  for (const ir::VariableId id : module.variables.ids())
    if (is_of_kind(module.variables[id], wants_buffer)) known += "\n  " + describe({id});
  fail_invalid("the shader has no {} `{}`. It has{}", wants_buffer ? "buffer" : "image or sampler", name,
               known.empty() ? " none." : ":" + known);
}

Descriptors::Slot Descriptors::find(std::string_view& path, bool wants_buffer) const {
  std::string_view rest = path;
  const std::string_view name = take_word(rest);
  bool is_member = false;
  const std::vector<ir::VariableId> found = candidates(name, wants_buffer, is_member);
  if (name.empty() || found.empty()) fail_unknown(name, wants_buffer);
  Slot slot{found[0]};
  for (const ir::VariableId other : found) {
    if (key_of({other}) != key_of(slot))
      fail_invalid("`{}` could be either of these:\n  {}\n  {}", name, describe(slot), describe({other}));
    if (!is_used(slot.variable) && is_used(other)) slot.variable = other;
  }
  if (!is_member) path = rest;
  if (!is_array(slot.variable)) return slot;

  const u64 count = types.element_count(module.variables[slot.variable].type, kMaxDescriptorsInArray);
  slot.index = take_index(path).value_or(~0U);
  if (slot.index >= count)
    fail_invalid("`{0}` is an array of descriptors: name one from {0}[0] to {0}[{1}]", name, count - 1);
  return slot;
}

std::vector<Descriptors::Slot> Descriptors::needed_slots(ir::VariableId id) const {
  u64 length = 1;
  if (const auto end = descriptors_.lower_bound(key_of({id, ~0U})); end != descriptors_.lower_bound(key_of({id})))
    length = std::get<3>(std::prev(end)->first) + 1;
  const u64 count = is_array(id) ? types.element_count(module.variables[id].type, length) : 1;
  if (count > kMaxDescriptorsInArray)
    fail_limit("`{}` is past the limit of {} descriptors in an array", module.variables[id].name,
               kMaxDescriptorsInArray);
  std::vector<Slot> slots;
  for (u32 index = 0; index < count; ++index) slots.push_back({id, index});
  return slots;
}

void Descriptors::note_missing(const std::string& what) {
  if (std::find(missing_.begin(), missing_.end(), what) != missing_.end()) return;
  is_more_missing_ = missing_.size() == kMostListed;
  if (!is_more_missing_) missing_.push_back(what);
}

const abi::Binding* Descriptors::bindings() {
  bindings_.clear();
  for (const ir::VariableId id : module.variables.ids()) {
    arrays_[id].clear();
    if (ir::has_descriptor(module.variables[id].storage)) {
      for (const Slot slot : needed_slots(id)) {
        if (is_used(id) && !is_more_missing_ && !descriptors_.contains(key_of(slot))) note_missing(describe(slot));
        arrays_[id].push_back(descriptors_.contains(key_of(slot)) ? (*this)[slot] : abi::Descriptor());
      }
    }
    bindings_.push_back({arrays_[id].data(), static_cast<u32>(arrays_[id].size())});
  }
  if (missing_.empty()) return bindings_.data();
  std::string list;
  for (const std::string& line : std::exchange(missing_, {})) list += "\n  " + line;
  fail_invalid("the shader needs these, which were not given:{}{}", list,
               std::exchange(is_more_missing_, false) ? "\n  and more" : "");
}

}  // namespace weft::binding

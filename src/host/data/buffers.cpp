#include "host/data/buffers.h"

#include <algorithm>
#include <cstring>

#include "base/fail.h"

namespace weft::host {
namespace {

constexpr u64 kSummaryElements = 16;

/// Adds to `missing` the largest parts of `view` of which nothing has been set.
void find_missing(const DataTypes& types, const View& view, std::vector<View>& missing) {
  const ir::DataType& type = types[view.type];
  if (const auto referent = view.block->referents.find(view.offset);
      type.kind == DataTypes::Kind::Address && referent != view.block->referents.end())
    return find_missing(types, {&referent->second, type.element, 0, view.name}, missing);

  const u64 end = types.tail(view.type) ? ~u64{0} : view.offset + types.byte_size(view.type, 0);
  bool is_touched = false;
  for (const Block::Range range : view.block->given) {
    if (range.start <= view.offset && end <= range.end) return;
    is_touched |= range.start < end && view.offset < range.end;
  }
  is_touched |= view.block->referents.lower_bound(view.offset) != view.block->referents.lower_bound(end);
  if (type.kind == DataTypes::Kind::Struct && (is_touched || type.is_block)) {
    for (size_t i = 0; i < type.members.size(); ++i) find_missing(types, view.member(types, i), missing);
  } else if (is_touched && types.has_elements(view.type) && !types.tail(view.type)) {
    for (u64 i = 0; i < types.element_count(view.type, 0) && missing.size() < kSummaryElements; ++i)
      find_missing(types, view.element(types, i), missing);
  } else {
    missing.push_back(view);
  }
}

/// Writes each buffer device address, and returns where the block is. Nothing may resize it afterwards.
std::span<std::byte> settle(Block& block) {
  if (!block.lent.empty()) return block.lent;
  // An empty string keeps its bytes in itself, less aligned than a buffer must be.
  block.bytes.reserve(sizeof(std::string));
  for (auto& [offset, referent] : block.referents) {
    const std::byte* address = settle(referent).data();
    std::memcpy(block.bytes.data() + offset, &address, sizeof address);
  }
  return std::as_writable_bytes(std::span(block.bytes));
}

void list_referents(Block& block, std::vector<std::span<std::byte>>& list) {
  for (auto& [offset, referent] : block.referents) {
    list.push_back(settle(referent));
    list_referents(referent, list);
  }
}

}  // namespace

Buffers::Buffers(Descriptors& descriptors) : descriptors_(descriptors) {
  const Table<ir::VariableId, ir::Variable>& variables = descriptors.module.variables;
  for (const ir::VariableId id : variables.ids())
    if (variables[id].storage == ir::Storage::Push && !descriptors.is_used(push_variable_)) push_variable_ = id;
}

View Buffers::whole(Descriptors::Slot slot) {
  return {&blocks_[descriptors_.key_of(slot)], descriptors_.type_of(slot.variable), 0, descriptors_.name_of(slot)};
}

View Buffers::find_buffer(std::string_view path) {
  std::string_view rest = path;
  const Descriptors::Slot slot = descriptors_.find(rest, true);
  View view = whole(slot).follow(descriptors_.types, rest);
  view.name = path;
  return view;
}

View Buffers::find_push(std::string_view path) {
  if (!push_variable_) fail_invalid("the shader has no push constants; a uniform is set as a buffer is");
  const ir::Variable& variable = descriptors_.module.variables[push_variable_];
  const ir::DataType& type = descriptors_.types[variable.type];
  std::string_view rest = path;
  const std::string_view first = binding::take_word(rest);
  const bool names_block = !find_member(type, first) && (first == variable.name || first == type.name);
  View view =
      View{&push_block_, variable.type, 0, "push constants"}.follow(descriptors_.types, names_block ? rest : path);
  if (!path.empty()) view.name = path;
  return view;
}

bool Buffers::names_push(std::string_view path) const {
  if (!push_variable_) return false;
  const ir::Variable& variable = descriptors_.module.variables[push_variable_];
  const ir::DataType& type = descriptors_.types[variable.type];
  const std::string_view first = binding::take_word(path);
  const auto is_named = [&](const ir::Member& member) { return member.name == first; };
  return first == variable.name || first == type.name ||
         std::any_of(type.members.begin(), type.members.end(), is_named);
}

View Buffers::find_output(std::string_view path) {
  return !push_block_.referents.empty() && names_push(path) ? find_push(path) : find_buffer(path);
}

void Buffers::set_buffer(std::string_view path, const std::function<void(const View&)>& fill) {
  const View view = find_buffer(path);
  if (!view.block->lent.empty()) fail_invalid("`{}` is a part of a buffer that was given whole", path);
  fill(view);
  given_.push_back(descriptors_.find(path, true));
  // One of two views of a buffer may change a part of what the other has set.
  const std::vector<Block::Range>& given = view.block->given;
  const auto is_lost = [&](Block::Range old) { return given.back().start <= old.start && old.end <= given.back().end; };
  if (given.size() == 1 || std::any_of(given.begin(), given.end() - 1, is_lost)) descriptors_.claim(given_.back());
}

bool Buffers::is_whole(std::string_view path, const View& view) const {
  const DataTypes& types = descriptors_.types;
  if (view.offset != 0 || !view.block->given.empty() || view.block == &push_block_) return false;
  if (types.tail(view.type)) return true;
  if (names_push(path)) return false;
  const Descriptors::Slot slot = descriptors_.find(path, true);
  const ir::DataTypeId all = descriptors_.type_of(slot.variable);
  return view.block == &blocks_.at(descriptors_.key_of(slot)) && !types.tail(all) &&
         types.byte_size(all, 0) == types.byte_size(view.type, 0);
}

bool Buffers::is_read_only(std::string_view path) const {
  if (names_push(path)) return false;
  const Descriptors::Slot slot = descriptors_.find(path, true);
  for (const ir::DataType& type : descriptors_.module.types)
    if (type.kind == DataTypes::Kind::Address) return false;
  for (const ir::VariableId id : descriptors_.module.variables.ids()) {
    const ir::Variable& variable = descriptors_.module.variables[id];
    if (variable.storage == ir::Storage::Buffer && !variable.is_readonly &&
        descriptors_.key_of({id, slot.index}) == descriptors_.key_of(slot))
      return false;
  }
  return true;
}

void Buffers::check_buffer(Descriptors::Slot slot) {
  // Several variables may view one buffer, and it is enough to have set it through one of them.
  std::vector<View> missing;
  for (const ir::VariableId id : descriptors_.module.variables.ids()) {
    const ir::Storage storage = descriptors_.module.variables[id].storage;
    const bool is_buffer = storage == ir::Storage::Buffer || storage == ir::Storage::Uniform;
    if (!is_buffer || descriptors_.key_of({id, slot.index}) != descriptors_.key_of(slot)) continue;
    std::vector<View> own;
    find_missing(descriptors_.types, whole({id, slot.index}), own);
    if (own.empty()) return;
    if (id == slot.variable) missing = std::move(own);
  }
  for (const View& view : missing)
    descriptors_.note_missing(fmt::format("{}: {}", view.name, descriptors_.types.describe(view.type)));
}

void Buffers::bind_push(abi::Launch& launch) {
  if (!push_variable_) return;
  const DataTypes& types = descriptors_.types;
  const View view{&push_block_, descriptors_.module.variables[push_variable_].type};
  if (types.byte_size(view.type, 0) > abi::kMaxPushBytes || push_block_.bytes.size() > abi::kMaxPushBytes)
    fail_limit("the push constants are past the limit of {} bytes", abi::kMaxPushBytes);
  std::vector<View> missing;
  if (descriptors_.is_used(push_variable_)) find_missing(types, view, missing);
  for (const View& part : missing)
    descriptors_.note_missing(fmt::format("{} (push constant): {}", part.name, types.describe(part.type)));
  std::memcpy(launch.push.data(), settle(push_block_).data(), push_block_.bytes.size());
}

void Buffers::bind(abi::Launch& launch) {
  for (const Descriptors::Slot slot : given_) {
    const std::span<std::byte> memory = settle(*whole(slot).block);
    descriptors_[slot] = {.data = memory.data(), .size = static_cast<u32>(memory.size())};
    check_buffer(slot);
  }
  bind_push(launch);
}

std::vector<std::span<std::byte>> Buffers::addressable() {
  std::vector<std::span<std::byte>> list;
  list_referents(push_block_, list);
  for (auto& [key, block] : blocks_) list_referents(block, list);
  return list;
}

std::string Buffers::summary() {
  std::string text;
  const DataTypes& types = descriptors_.types;
  for (const ir::VariableId id : descriptors_.module.variables.ids()) {
    const ir::Variable& variable = descriptors_.module.variables[id];
    if (variable.storage != ir::Storage::Buffer || variable.is_readonly || !descriptors_.is_used(id)) continue;
    for (const Descriptors::Slot slot : descriptors_.needed_slots(id)) {
      View view = whole(slot);
      if (variable.name.empty() && !types[view.type].members.empty() && !types[view.type].members[0].name.empty())
        view.name.clear();  // Its members are global names.
      if (types.byte_size(view.type, 0) <= view.block->bytes.size()) text += format_view(types, view, kSummaryElements);
    }
  }
  return text;
}

}  // namespace weft::host

#include "cli/buffers.h"

#include <algorithm>
#include <cstring>

#include "cli/files.h"
#include "ir/fail.h"

namespace weft::cli {
namespace {

using binding::take_index;
using binding::take_word;

constexpr u64 kSummaryElements = 16;

/// Adds to `missing` the largest parts of `place` of which nothing has been set.
void find_missing(const DataTypes& types, const Place& place, std::vector<Place>& missing) {
  const ir::DataType& type = types[place.type];
  if (const auto referent = place.block->referents.find(place.offset);
      type.kind == DataTypes::Kind::Address && referent != place.block->referents.end())
    return find_missing(types, {&referent->second, type.element, 0, place.name}, missing);

  const u64 end = types.tail(place.type) ? ~u64{0} : place.offset + types.byte_size(place.type, 0);
  bool is_touched = false;
  for (const Block::Range range : place.block->given) {
    if (range.start <= place.offset && end <= range.end) return;
    is_touched |= range.start < end && place.offset < range.end;
  }
  is_touched |= place.block->referents.lower_bound(place.offset) != place.block->referents.lower_bound(end);
  if (type.kind == DataTypes::Kind::Struct && (is_touched || type.is_block)) {
    for (size_t i = 0; i < type.members.size(); ++i) find_missing(types, place.member(types, i), missing);
  } else if (is_touched && types.has_elements(place.type) && !types.tail(place.type)) {
    for (u64 i = 0; i < types.element_count(place.type, 0) && missing.size() < kSummaryElements; ++i)
      find_missing(types, place.element(types, i), missing);
  } else {
    missing.push_back(place);
  }
}

/// Writes each buffer device address, and returns where the block is. Nothing may resize it afterwards.
std::byte* settle(Block& block) {
  // An empty string keeps its bytes in itself, less aligned than a buffer must be.
  block.bytes.reserve(sizeof(std::string));
  for (auto& [offset, referent] : block.referents) {
    const std::byte* address = settle(referent);
    std::memcpy(block.bytes.data() + offset, &address, sizeof address);
  }
  return reinterpret_cast<std::byte*>(block.bytes.data());
}

void list_referents(Block& block, std::vector<std::span<std::byte>>& list) {
  for (auto& [offset, referent] : block.referents) {
    list.push_back(std::as_writable_bytes(std::span(referent.bytes)));
    list_referents(referent, list);
  }
}

std::optional<size_t> find_member(const ir::DataType& type, std::string_view name) {
  for (size_t i = 0; i < type.members.size(); ++i)
    if (!name.empty() && (type.members[i].name == name || std::to_string(i) == name)) return i;
  return std::nullopt;
}

}  // namespace

void Buffers::declare(Arguments& arguments) {
  arguments.list("-b,--buffer", "NAME=SOURCE", inputs_, "Set a storage or uniform buffer, or a member of one");
  arguments.list("-c,--push", "[NAME=]SOURCE", pushes_, "Set a push constant, or all of them");
  arguments.list("-p,--print", "NAME", printed_, "Print a buffer or a member after the run");
  arguments.list("-o,--output", "NAME=FILE", saved_, "Write one to a .npy, text (.txt, .csv, .tsv) or raw file");
}

Place Buffers::whole(Descriptors::Slot slot) {
  return {&blocks_[descriptors_->key_of(slot)], descriptors_->type_of(slot.variable), 0, descriptors_->name_of(slot)};
}

Place Buffers::follow(Place place, std::string_view path) const {
  const DataTypes& types = descriptors_->types;
  while (true) {
    if (types[place.type].kind == DataTypes::Kind::Address) {
      Block& block = *place.block;
      block.bytes.resize(std::max<u64>(block.bytes.size(), place.offset + sizeof(u64)));
      place = {&block.referents[place.offset], types[place.type].element, 0, place.name};
    }
    if (path.empty()) return place;
    const std::string_view step = path;
    if (const std::optional<u32> index = take_index(path)) {
      while (types[place.type].members.size() == 1) place = place.member(types, 0);
      if (types.has_elements(place.type) && *index < types.element_count(place.type, place.length(types))) {
        place = place.element(types, *index);
        continue;
      }
    } else {
      path.remove_prefix(path.starts_with('.'));
      if (const std::optional<size_t> member = find_member(types[place.type], take_word(path))) {
        place = place.member(types, *member);
        continue;
      }
    }
    fail_invalid("`{}` is {}: it has no `{}`", place.name, types.describe(place.type),
                 step.substr(step.starts_with('.')));
  }
}

Place Buffers::find_buffer(std::string_view path) {
  std::string_view rest = path;
  const Descriptors::Slot slot = descriptors_->find(rest, true);
  Place place = follow(whole(slot), rest);
  place.name = path;
  return place;
}

Place Buffers::find_push(std::string_view path) {
  if (!push_variable_) fail_invalid("the shader has no push constants");
  const ir::Variable& variable = descriptors_->module.variables[push_variable_];
  const ir::DataType& type = descriptors_->types[variable.type];
  std::string_view rest = path;
  const std::string_view first = take_word(rest);
  const bool names_block = !find_member(type, first) && (first == variable.name || first == type.name);
  Place place = follow({&push_block_, variable.type, 0, "push constants"}, names_block ? rest : path);
  if (!path.empty()) place.name = path;
  return place;
}

// What a push constant points to is a buffer too.
Place Buffers::find_output(std::string_view path) {
  if (!push_block_.referents.empty()) {
    const ir::Variable& variable = descriptors_->module.variables[push_variable_];
    std::string_view rest = path;
    const std::string_view first = take_word(rest);
    const std::vector<ir::Member>& members = descriptors_->types[variable.type].members;
    if (first == variable.name || std::any_of(members.begin(), members.end(), [&](auto& m) { return m.name == first; }))
      return find_push(path);
  }
  return find_buffer(path);
}

void Buffers::check_buffer(Descriptors::Slot slot) {
  // Several variables may view one buffer, and it is enough to have set it through one of them.
  std::vector<Place> missing;
  for (const ir::VariableId id : descriptors_->module.variables.ids()) {
    const ir::Storage storage = descriptors_->module.variables[id].storage;
    const bool is_buffer = storage == ir::Storage::Buffer || storage == ir::Storage::Uniform;
    if (!is_buffer || descriptors_->key_of({id, slot.index}) != descriptors_->key_of(slot)) continue;
    std::vector<Place> own;
    find_missing(descriptors_->types, whole({id, slot.index}), own);
    if (own.empty()) return;
    if (id == slot.variable) missing = std::move(own);
  }
  for (const Place& place : missing)
    descriptors_->note_missing(fmt::format("{}: {}", place.name, descriptors_->types.describe(place.type)));
}

void Buffers::bind_push(abi::Launch& launch) {
  if (!push_variable_) return;
  const DataTypes& types = descriptors_->types;
  const Place place{&push_block_, descriptors_->module.variables[push_variable_].type};
  if (types.byte_size(place.type, 0) > abi::kMaxPushBytes || push_block_.bytes.size() > abi::kMaxPushBytes)
    fail_limit("the push constants are past the limit of {} bytes", abi::kMaxPushBytes);
  std::vector<Place> missing;
  if (descriptors_->is_used(push_variable_)) find_missing(types, place, missing);
  for (const Place& part : missing)
    descriptors_->note_missing(fmt::format("{} (push constant): {}", part.name, types.describe(part.type)));
  std::memcpy(launch.push.data(), settle(push_block_), push_block_.bytes.size());
}

void Buffers::bind(Descriptors& descriptors, abi::Launch& launch) {
  descriptors_ = &descriptors;
  const Table<ir::VariableId, ir::Variable>& variables = descriptors.module.variables;
  for (const ir::VariableId id : variables.ids())
    if (variables[id].storage == ir::Storage::Push && !descriptors.is_used(push_variable_)) push_variable_ = id;

  std::vector<Descriptors::Slot> given;
  for (const std::string& text : inputs_) {
    const Assignment input = parse_assignment("--buffer", text);
    fill_place(descriptors.types, find_buffer(input.name), input.value);
    std::string_view path = input.name;
    given.push_back(descriptors.find(path, true));
  }
  for (const std::string& text : pushes_) {
    const Assignment input =
        text.find('=') == std::string::npos ? Assignment{"", text} : parse_assignment("--push", text);
    fill_place(descriptors.types, find_push(input.name), input.value);
  }
  for (const std::string& name : printed_) find_output(name);
  for (const std::string& text : saved_) {
    const Assignment output = parse_assignment("--output", text);
    find_output(output.name);
    check_writable(output.value);
  }

  for (const Descriptors::Slot slot : given) {
    Block& block = *whole(slot).block;
    descriptors[slot] = {.data = settle(block), .size = static_cast<u32>(block.bytes.size())};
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

void Buffers::write_outputs() {
  for (const std::string& text : saved_) {
    const Assignment output = parse_assignment("--output", text);
    write_file(output.value, encode_place(descriptors_->types, find_output(output.name), output.value));
  }
  for (const std::string& name : printed_)
    write_file("-", format_place(descriptors_->types, find_output(name), ~u64{0}));
}

void Buffers::print_summary() {
  const DataTypes& types = descriptors_->types;
  for (const ir::VariableId id : descriptors_->module.variables.ids()) {
    const ir::Variable& variable = descriptors_->module.variables[id];
    if (variable.storage != ir::Storage::Buffer || variable.is_readonly || !descriptors_->is_used(id)) continue;
    for (const Descriptors::Slot slot : descriptors_->needed_slots(id)) {
      Place place = whole(slot);
      if (variable.name.empty() && !types[place.type].members.empty() && !types[place.type].members[0].name.empty())
        place.name.clear();  // Its members are global names.
      if (types.byte_size(place.type, 0) <= place.block->bytes.size())
        write_file("-", format_place(types, place, kSummaryElements));
    }
  }
}

}  // namespace weft::cli

#include "host/render/uniforms.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/fail.h"

namespace weft::host {

Uniforms::Uniforms(binding::Descriptors& descriptors) : descriptors_(descriptors) {
  for (const ir::VariableId id : descriptors.module.variables.ids()) {
    const ir::Storage storage = descriptors.module.variables[id].storage;
    if (storage == ir::Storage::Uniform || storage == ir::Storage::Push) bind_block({id});
  }
}

void Uniforms::bind_block(binding::Descriptors::Slot slot) {
  const DataTypes& types = descriptors_.types;
  const ir::Variable& variable = descriptors_.module.variables[slot.variable];
  const View whole{&blocks_.emplace_back(), descriptors_.type_of(slot.variable)};
  const bool is_push = variable.storage == ir::Storage::Push;
  const u64 size = types.byte_size(whole.type, 0), most = is_push ? abi::kMaxPushBytes : abi::kMaxBufferBytes;
  if (size > most) fail_limit("`{}` is past the limit of {} bytes", types[whole.type].name, most);
  // A short string keeps its bytes in itself, less aligned than a buffer must be.
  whole.block->bytes.reserve(sizeof(std::string));
  whole.block->bytes.resize(size);
  for (size_t i = 0; i < types[whole.type].members.size(); ++i)
    uniforms_.push_back({whole.member(types, i), variable.name});
  if (is_push) {
    push_ = whole.block;
  } else if (descriptors_.is_used(slot.variable)) {
    descriptors_.claim(slot);
    descriptors_[slot] = {.data = reinterpret_cast<std::byte*>(whole.block->bytes.data()),
                          .size = static_cast<u32>(size)};
  }
}

bool Uniforms::set(std::string_view path, const std::string& source) {
  bool is_found = false;
  for (Uniform& uniform : uniforms_) {
    std::string_view rest = path, name = binding::take_word(rest);
    if (name == uniform.block && rest.starts_with('.')) name = binding::take_word(rest = rest.substr(1));
    if (name != uniform.view.name) continue;
    fill_view(descriptors_.types, uniform.view.follow(descriptors_.types, rest), source);
    is_found = uniform.is_given = true;
  }
  return is_found;
}

void Uniforms::offer(std::initializer_list<std::string_view> names, const std::vector<double>& numbers) {
  constexpr ScalarType kOffered{ir::Type::F64};
  for (Uniform& uniform : uniforms_) {
    const View& view = uniform.view;
    if (uniform.is_given || std::find(names.begin(), names.end(), view.name) == names.end()) continue;
    uniform.is_offered = true;
    size_t next = 0;
    descriptors_.types.for_each_scalar(view.type, view.offset, 0, [&](ScalarType type, u64 offset) {
      const double number = next < numbers.size() ? numbers[next++] : 0;
      const u64 exact = float_bits(kOffered.type, is_float(type.type) ? number : std::trunc(number));
      const u64 bits = convert_scalar(exact, kOffered, type).value_or(0);
      std::memcpy(&view.block->bytes[offset], &bits, byte_size(type.type));
    });
  }
}

std::vector<std::string> Uniforms::unset() const {
  std::vector<std::string> names;
  for (const Uniform& uniform : uniforms_)
    if (!uniform.is_given && !uniform.is_offered) names.push_back(uniform.view.name);
  return names;
}

graphics::PushConstants Uniforms::push_constants() const {
  graphics::PushConstants bytes{};
  if (push_ != nullptr) std::memcpy(bytes.data(), push_->bytes.data(), push_->bytes.size());
  return bytes;
}

}  // namespace weft::host

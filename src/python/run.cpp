#include "run.h"

#include <algorithm>
#include <utility>

#include "api/access.h"
#include "base/fail.h"
#include "base/float_mode.h"
#include "host/workgroups.h"
#include "runtime/debugger.h"
#include "runtime/threads/pool.h"

namespace weft::python {

Run::Run(Shader shader, Kernel kernel)
    : shader_(std::move(shader)),
      kernel_(std::move(kernel)),
      descriptors_(api::Access::state(kernel_).kernel.interface(), api::Access::state(kernel_).is_used),
      buffers_(descriptors_) {
  for (const ir::VariableId id : descriptors_.module.variables.ids())
    if (descriptors_.types[descriptors_.type_of(id)].kind == ir::DataType::Kind::Sampler)
      for (const binding::Descriptors::Slot slot : descriptors_.needed_slots(id))
        samplers_.emplace_back(descriptors_.module, descriptors_.type_of(id), host::TextureSettings())
            .bind_to(descriptors_[slot]);
}

bool Run::takes_texture(std::string_view name) const {
  const std::string_view first = binding::take_word(name);
  return std::any_of(descriptors_.module.variables.begin(), descriptors_.module.variables.end(),
                     [&](const ir::Variable& variable) {
                       return variable.storage == ir::Storage::Resource &&
                              (first == variable.name || first == fmt::format("{}:{}", variable.set, variable.binding));
                     });
}

void Run::set(const std::string& name, const std::function<void(const host::View&)>& fill) {
  const FloatMode mode;  // Converting rounds.
  buffers_.names_push(name) ? fill(buffers_.find_push(name)) : buffers_.set_buffer(name, fill);
}

void Run::set_array(const std::string& name, const Array& array) {
  constexpr std::string_view kSource = "the array";
  const std::string label = fmt::format("`{}`", name);
  set(name, [&](const host::View& view) {
    host::NpyArray layout = host::describe_npy(array.header, label);
    // Memory that must not change is lent only where the shader says that it will not change it.
    const bool is_safe = array.is_writable || buffers_.is_read_only(name);
    if (is_safe && buffers_.is_whole(name, view) &&
        lend_to_view(descriptors_.types, view, layout, array.memory, kSource))
      return;
    const std::string_view stored(reinterpret_cast<const char*>(array.memory.data()), array.memory.size());
    fill_view(descriptors_.types, view, host::unpack_npy(array.header, stored, label), kSource);
    copies_.push_back({view, std::move(layout), array});
    copied.push_back(name);
  });
}

void Run::set_source(const std::string& name, const std::string& source) {
  set(name, [&](const host::View& view) { fill_view(descriptors_.types, view, source); });
}

bool Run::set_texture(const std::string& name, const std::string& text, std::string contents) {
  std::string_view rest = name;
  const binding::Descriptors::Slot slot = descriptors_.find(rest, false);
  if (!rest.empty()) fail_invalid("`{}`: an image has no `{}`", name, rest);
  descriptors_.claim(slot);
  host::TextureSettings settings;
  settings.read(text);
  settings.contents = std::move(contents);
  const ir::DataTypeId type = descriptors_.type_of(slot.variable);
  try {
    const FloatMode mode;
    textures_.emplace_back(descriptors_.module, type, settings).bind_to(descriptors_[slot]);
  } catch (const Error& error) {
    throw Error(error.kind(), fmt::format("`{}`: {}", name, error.what()));
  }
  return descriptors_.types[type].is_storage && !descriptors_.module.variables[slot.variable].is_readonly;
}

std::string_view Run::bytes_of(const host::View& view) const {
  return std::string_view(view.block->bytes)
      .substr(view.offset, descriptors_.types.byte_size(view.type, view.length(descriptors_.types)));
}

void Run::store_copies() {
  for (const Copy& copy : copies_) {
    if (bytes_of(copy.view) == copy.before) continue;
    if (!copy.array.is_writable)
      fail_invalid("the shader wrote to `{}`, so it takes a NumPy array that can be written to", copy.view.name);
    // Into a spare first, so that an array which cannot hold the results is left as it was.
    std::vector<std::byte> results(copy.array.memory.begin(), copy.array.memory.end());
    store_view(descriptors_.types, copy.view, copy.layout, results);
    std::copy(results.begin(), results.end(), copy.array.memory.begin());
  }
}

runtime::Reports Run::dispatch(std::optional<std::array<u32, 3>> groups,
                               std::optional<std::array<u32, 3>> invocations) {
  const FloatMode mode;
  const auto& compiled = api::Access::state(kernel_);
  abi::Launch launch;
  buffers_.bind(launch);
  launch.bindings = descriptors_.bindings();
  const std::vector<std::span<std::byte>> addressable = buffers_.addressable();
  if (groups) {
    launch.group_count = *groups;
  } else if (invocations) {
    launch.group_count = host::workgroups_covering(*invocations, compiled.kernel.local_size());
  } else {
    launch.group_count = host::workgroups_needed(api::Access::module(shader_), compiled.options, launch, addressable,
                                                 {"invocations=", "groups=1"});
  }

  for (Copy& copy : copies_) copy.before = bytes_of(copy.view);
  const runtime::PrintCapture::Sink sink = [&](std::string_view line) { prints.emplace_back(line); };
  const runtime::PrintCapture capture(sink);
  runtime::Reports reports = compiled.kernel.dispatch(launch, shared_pool(), addressable);
  store_copies();
  return compiled.suppressions.filter(std::move(reports));
}

runtime::Pool& shared_pool() {
  // Never destroyed: other threads may still be dispatching when the interpreter exits.
  static const auto* const pool = new std::shared_ptr(runtime::Pool::shared());
  return **pool;
}

}  // namespace weft::python

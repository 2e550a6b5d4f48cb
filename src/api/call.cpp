#include <map>
#include <utility>

#include "image/image.h"
#include "kernel_state.h"
#include "numbers.h"
#include "push_block.h"
#include "runtime/debugger.h"

namespace weft {
namespace {

using binding::Descriptors;
using Slot = Descriptors::Slot;

/// The type of every scalar in `id`, if they agree but for their signs.
std::optional<ir::Type> only_scalar(const binding::DataTypes& types, ir::DataTypeId id) {
  if (types.has_elements(id)) return only_scalar(types, types[id].element);
  if (types[id].members.empty()) return types[id].scalar;
  const std::optional<ir::Type> first = only_scalar(types, types[id].members[0].type);
  for (size_t i = 1; first && i < types[id].members.size(); ++i)
    if (only_scalar(types, types[id].members[i].type) != first) return std::nullopt;
  return first;
}

void check_element(const Descriptors& descriptors, Slot slot, NumberType element) {
  const std::optional<ir::Type> wanted = only_scalar(descriptors.types, descriptors.type_of(slot.variable));
  if (!wanted || element.bytes <= 1) return;  // bytes and structures may hold anything
  const binding::ScalarType given = api::scalar_type_of(element);
  if (given.type != *wanted && !(given.type == ir::Type::I16 && *wanted == ir::Type::F16))
    fail_invalid("an array of {} was given for {}", name_of(given), descriptors.describe(slot));
}

/// The array that a buffer ends in, or that is all of it.
ir::DataTypeId main_array(const binding::DataTypes& types, ir::DataTypeId id) {
  while (!types[id].members.empty() && (types.tail(id) || types[id].members.size() == 1))
    id = types[id].members.back().type;
  return types.has_elements(id) && types[id].kind != ir::DataType::Kind::Vector ? id : ir::DataTypeId();
}

// A structure may hold anything, but its size must keep step with the shader's elements: it is several of them, or an
// even part of one. Where they have padding, that part must take its share.
void check_stride(const Descriptors& descriptors, Slot slot, const Memory& memory) {
  constexpr u64 kPaddedVector = 16;
  const binding::DataTypes& types = descriptors.types;
  const ir::DataTypeId array = main_array(types, descriptors.type_of(slot.variable));
  const u64 given = memory.element_bytes;
  if (!array || memory.element.kind != NumberType::Kind::None || given <= 2 || given == memory.bytes) return;
  const u64 stride = types.layout(array).stride;
  u64 filled = 0;
  types.for_each_scalar(types[array].element, 0, 0,
                        [&](binding::ScalarType type, u64) { filled += byte_size(type.type); });
  if (stride == 0 || given % stride == 0) return;
  if (stride % given == 0 && (filled == stride || given == sizeof(u32) || given % kPaddedVector == 0)) return;
  fail_invalid("structures of {} bytes were given, but the elements are {} bytes apart, for {}", given, stride,
               descriptors.describe(slot));
}

void check_size(const Descriptors& descriptors, Slot slot, u64 bytes) {
  const binding::DataTypes& types = descriptors.types;
  const ir::DataTypeId type = descriptors.type_of(slot.variable);
  if (bytes > abi::kMaxBufferBytes)
    fail_limit("{} bytes are past the limit of {}, for {}", bytes, abi::kMaxBufferBytes, descriptors.describe(slot));
  if (bytes < types.byte_size(type, 0))
    fail_invalid("{} bytes were given where {} are needed, for {}", bytes, types.byte_size(type, 0),
                 descriptors.describe(slot));
  const auto tail = types.tail(type);
  const u64 rest = tail ? (bytes - tail->offset) % tail->stride : 0;
  if (rest != 0 && rest < types.byte_size(tail->element, 0))
    fail_invalid("{} bytes end within an element, and each takes {}, for {}", bytes, tail->stride,
                 descriptors.describe(slot));
}

/// Looks at every variable that views the slot.
void check_constness(const Descriptors& descriptors, Slot slot, const Memory& memory) {
  for (const ir::VariableId id : descriptors.module.variables.ids()) {
    const ir::Variable& variable = descriptors.module.variables[id];
    if (!memory.is_const || !descriptors.is_used(id) || !has_descriptor(variable.storage) || variable.is_readonly ||
        descriptors.key_of({id, slot.index}) != descriptors.key_of(slot))
      continue;
    if (variable.storage == ir::Storage::Buffer || descriptors.types[descriptors.type_of(id)].is_storage)
      fail_invalid("const memory was given, and the shader does not say `readonly`, for {}",
                   descriptors.describe(slot));
  }
}

std::byte* bytes_of(const Memory& memory) { return static_cast<std::byte*>(const_cast<void*>(memory.data)); }

abi::Sampler sampler_for(Sampler sampler) {
  const auto filter = static_cast<abi::Filter>(sampler.filter);
  const auto wrap = static_cast<abi::Wrap>(sampler.wrap);
  return {.magnify = filter, .minify = filter, .mipmap = filter, .wrap = {wrap, wrap, wrap}};
}

image::Image image_for(const Descriptors& descriptors, Slot slot, const Memory& texels, const ImageShape& shape) {
  const image::Image image{image::find_format(shape.format),
                           {shape.extent.x, shape.extent.y, shape.extent.z},
                           shape.levels,
                           shape.layers,
                           bytes_of(texels)};
  if (image.format == nullptr) fail_invalid("`{}` is not an image format", shape.format);
  image.check_limits();
  if (image.bytes() != texels.bytes)
    fail_invalid("{} bytes were given where that shape has {}, for {}", texels.bytes, image.bytes(),
                 descriptors.describe(slot));

  const ir::DataType& declared = descriptors.types[descriptors.type_of(slot.variable)];
  if (declared.kind == ir::DataType::Kind::Sampler)
    fail_invalid("an image was given for {}", descriptors.describe(slot));
  const ir::DataType& type = declared.element ? descriptors.types[declared.element] : declared;
  if ((type.image.format != 0 && type.image.format != image.format->spirv) ||
      image.format->is_integer() != is_int(type.image.texel) || (type.is_storage && !image.format->is_storable()))
    fail_invalid("the format {} does not suit {}", shape.format, descriptors.describe(slot));
  return image;
}

}  // namespace

struct Call::State {
  struct Resource {
    abi::ImageView view = abi::kNullImage;
    abi::Sampler sampler;
    bool has_own_sampler = false;
  };

  explicit State(std::shared_ptr<const Kernel::State> owner)
      : code(std::move(owner)), descriptors(code->kernel.interface(), code->is_used), push(descriptors) {}

  Slot find(std::string_view name, bool wants_buffer) const {
    std::string_view rest = name;
    const Slot slot = descriptors.find(rest, wants_buffer);
    const ir::DataType& type = descriptors.types[descriptors.type_of(slot.variable)];
    if (!rest.empty() && !(type.members.size() == 1 && type.members[0].name == rest))
      fail_invalid("`{}` is only a part of a binding; bind the whole of {}", name, descriptors.describe(slot));
    return slot;
  }

  Resource& resource_at(Slot slot) {
    Resource& resource = resources[descriptors.key_of(slot)];
    set(slot, {.image = &resource.view, .sampler = &resource.sampler});
    return resource;
  }

  /// Two variables that view one binding may both be given the same memory.
  void claim(Slot slot, const Memory& memory) {
    const void*& data = bound[descriptors.key_of(slot)];
    if (data != memory.data) descriptors.claim(slot);
    data = memory.data;
  }

  void set(Slot slot, const abi::Descriptor& descriptor) {
    descriptors[slot] = descriptor;
    bindings = nullptr;
  }

  std::shared_ptr<const Kernel::State> code;
  Descriptors descriptors;
  api::PushBlock push;
  std::map<Descriptors::Key, Resource> resources;
  std::map<Descriptors::Key, const void*> bound;
  runtime::PrintCapture::Sink print_sink;
  const abi::Binding* bindings = nullptr;  // none until they have been checked
};

Call::Call(const Kernel& kernel) : state_(std::make_unique<State>(kernel.state_)) {}
Call::Call(Call&&) noexcept = default;
Call& Call::operator=(Call&&) noexcept = default;
Call::~Call() = default;

Call& Call::bind(std::string_view name, Memory memory) {
  const Slot slot = state_->find(name, true);
  check_element(state_->descriptors, slot, memory.element);
  check_stride(state_->descriptors, slot, memory);
  check_size(state_->descriptors, slot, memory.bytes);
  check_constness(state_->descriptors, slot, memory);
  state_->claim(slot, memory);
  state_->set(slot, {.data = bytes_of(memory), .size = static_cast<u32>(memory.bytes)});
  return *this;
}

Call& Call::bind(std::string_view name, Memory texels, const ImageShape& shape, Sampler sampler) {
  const Slot slot = state_->find(name, false);
  const image::Image image = image_for(state_->descriptors, slot, texels, shape);
  check_constness(state_->descriptors, slot, texels);
  state_->claim(slot, texels);
  State::Resource& resource = state_->resource_at(slot);
  resource.view = image.view();
  // A separate sampler may have this binding too.
  const bool is_combined =
      state_->descriptors.types[state_->descriptors.type_of(slot.variable)].kind == ir::DataType::Kind::SampledImage;
  if (is_combined || !resource.has_own_sampler) resource.sampler = sampler_for(sampler);
  return *this;
}

Call& Call::bind_sampler(std::string_view name, Sampler sampler) {
  const Slot slot = state_->find(name, false);
  const Descriptors& descriptors = state_->descriptors;
  if (descriptors.types[descriptors.type_of(slot.variable)].kind != ir::DataType::Kind::Sampler)
    fail_invalid("only a sampler was given for {}", descriptors.describe(slot));
  State::Resource& resource = state_->resource_at(slot);
  resource.sampler = sampler_for(sampler);
  resource.has_own_sampler = true;
  return *this;
}

Call& Call::push(std::string_view name, Number value) {
  state_->push.set_number(name, value);
  return *this;
}

Call& Call::push_bytes(std::string_view name, std::span<const std::byte> bytes) {
  state_->push.set_bytes(name, bytes);
  return *this;
}

Call& Call::on_print(std::function<void(std::string_view)> sink) {
  state_->print_sink = std::move(sink);
  return *this;
}

void Call::dispatch(u32 x, u32 y, u32 z) {
  if (state_->bindings == nullptr) {
    state_->descriptors.forget_claims();
    state_->push.note_missing(state_->descriptors);
    state_->bindings = state_->descriptors.bindings();
  }
  const abi::Launch launch{.bindings = state_->bindings, .group_count = {x, y, z}, .push = state_->push.bytes};
  const runtime::PrintCapture capture(state_->print_sink);
  std::string faults;
  for (const check::Report& report : state_->code->suppressions.filter(state_->code->kernel.dispatch(launch)))
    faults += to_text(report);
  if (!faults.empty()) fail_invalid("{}", faults);
}

void Call::cover(u32 x, u32 y, u32 z) {
  const std::array<u32, 3> size = state_->code->kernel.local_size();
  const auto groups = [&](u64 invocations, int axis) { return (invocations + size[axis] - 1) / size[axis]; };
  dispatch(groups(x, 0), groups(y, 1), groups(z, 2));
}

}  // namespace weft

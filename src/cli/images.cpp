#include "cli/images.h"

#include "base/fail.h"
#include "cli/files.h"
#include "host/data/values.h"

namespace weft::cli {

using host::Assignment;
using host::parse_assignment;

void Images::declare(Arguments& arguments) {
  arguments.list("-i,--image", "NAME=SOURCE[,OPTION...]", inputs_,
                 "Set an image, texel buffer or sampler: a .png or .npy file, or a size such as 640x480");
}

const Texture& Images::add(binding::Descriptors& descriptors, binding::Descriptors::Slot slot, std::string_view text) {
  host::TextureSettings settings;
  settings.read(text);
  try {
    textures_.emplace_back(descriptors.module, descriptors.type_of(slot.variable), settings).bind_to(descriptors[slot]);
  } catch (const Error& error) {
    throw Error(error.kind(), fmt::format("--image {}: {}", descriptors.name_of(slot), error.what()));
  }
  return textures_.back();
}

void Images::bind(binding::Descriptors& descriptors, std::vector<std::string>& outputs) {
  for (const ir::VariableId id : descriptors.module.variables.ids())
    if (descriptors.types[descriptors.type_of(id)].kind == ir::DataType::Kind::Sampler)
      for (const binding::Descriptors::Slot slot : descriptors.needed_slots(id)) add(descriptors, slot, "");

  for (const std::string& text : inputs_) {
    const Assignment input = parse_assignment("--image", text);
    std::string_view rest = input.name;
    const binding::Descriptors::Slot slot = descriptors.find(rest, false);
    if (!rest.empty()) fail_invalid("--image {}: an image has no `{}`", input.name, rest);
    descriptors.claim(slot);
    const Texture& texture = add(descriptors, slot, input.value);
    std::erase_if(outputs, [&](const std::string& output_text) {
      const Assignment output = parse_assignment("--output", output_text);
      if (!texture.has_image() || (output.name != input.name && output.name != descriptors.name_of(slot))) return false;
      host::check_image_name(output.value);
      outputs_.emplace_back(&texture, output.value);
      return true;
    });
  }

  for (const std::string& text : outputs) {
    const std::string name = parse_assignment("--output", text).name;
    for (const ir::Variable& variable : descriptors.module.variables)
      if (variable.storage == ir::Storage::Resource && variable.name == name)
        fail_invalid("--output {0}: give the image a size or a file too, as in --image {0}=640x480", name);
  }
}

void Images::write_outputs() const {
  for (const auto& [texture, path] : outputs_) write_file(path, texture->encode(path));
}

}  // namespace weft::cli

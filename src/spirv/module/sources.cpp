#include "spirv/module/sources.h"

namespace weft::spirv {

ir::StringId Sources::string(u32 id) {
  Definition& definition = index_[id];
  if (definition.opcode() != spv::OpString) fail_invalid("%{} is not a string", id);
  if (definition.entry == kNone)
    definition.entry = module_.strings.add(std::string(definition.instruction.string(2))).index;
  return ir::StringId(definition.entry);
}

void Sources::add_text(u32 file, std::string_view text) {
  // For SPIR-V 1.0, glslang puts a record of its options ahead of the first line.
  constexpr std::string_view kFirstLine = "#line 1\n";
  const size_t start = text.starts_with("// OpModuleProcessed") ? text.find(kFirstLine) : std::string_view::npos;
  if (start != std::string_view::npos) text.remove_prefix(start + kFirstLine.size());
  index_.spend(text.size() / 4);
  texts_.grow_to(string(file)) = last_text_ = module_.strings.add(std::string(text));
}

void Sources::continue_text(std::string_view text) {
  index_.spend(text.size() / 4);
  if (last_text_) module_.strings[last_text_] += text;
}

ir::Location Sources::location(u32 file, u32 line) {
  const ir::StringId name = string(file);
  ir::Location& location = locations_[u64{file} << 32 | line];
  if (!location) location = module_.locations.add({name, line, texts_.grow_to(name)});
  return location;
}

}  // namespace weft::spirv

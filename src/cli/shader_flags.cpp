#include "cli/shader_flags.h"

#include <filesystem>

#include "base/fail.h"
#include "base/output_file.h"
#include "binding/constants.h"
#include "cli/files.h"
#include "cli/load_guard.h"
#include "host/data/values.h"
#include "host/dialects/opengl.h"
#include "ir/text/text.h"
#include "runtime/settings.h"

namespace weft::cli {
namespace {

opt::SpecOverride spec_override(const ir::Module& module, const host::Assignment& given) {
  const ir::SpecValue& spec = binding::find_constant(module, given.name);
  const binding::ScalarType type = binding::type_of(spec);
  const std::optional<u64> bits = parse_scalar(given.value, type);
  if (!bits) fail_invalid("--spec {}: `{}` is not a value of {}", given.name, given.value, name_of(type));
  return {spec.constant_id, *bits};
}

}  // namespace

void SourceFlags::declare(Arguments& arguments) {
  arguments.text("shader", "FILE", path, "GLSL, SPIR-V, or IR text (*.ir)").required();
  arguments.list("-D,--define", "NAME[=VALUE]", glsl.defines, "Define a GLSL macro");
  arguments.list("-I,--include", "FOLDER", glsl.include_folders, "Look here for #include files");
  arguments.text("--entry", "NAME", read.entry_point, "The entry point, where a module has several");
  arguments.flag("--fast-math", read.fast_math, "Assume no NaN, infinity or signed zero, and allow reordering");
}

std::vector<u32> SourceFlags::load_words() const {
  if (has_extension(path, ".ir")) return {};
  const LoadGuard guard(path);
  return takes_opengl ? host::load_any_dialect(path, glsl, given) : glsl::load(path, glsl);
}

ir::Module SourceFlags::load() const {
  const std::vector<u32> words = load_words();
  ir::Module module = read_module(words);
  if (glsl.debug_info && !words.empty() && host::is_glsl_file(path)) host::quote_original_lines(module);
  return module;
}

void SourceFlags::check_output(const std::string& output) const {
  std::error_code missing;
  if (!OutputFile(output).is_replaced() || !std::filesystem::exists(output, missing)) return;
  check_apart(output, path);
  if (has_extension(path, ".ir") || !host::is_glsl_file(path)) return;
  const LoadGuard guard(path);
  for (const std::string& included : host::included_files(path, glsl)) check_apart(output, included);
}

ir::Module SourceFlags::read_module(std::span<const u32> words) const {
  if (words.empty()) return ir::parse(utf8_text(read_file(path), path), path);
  try {
    return spirv::read(words, read);
  } catch (const Error& error) {
    throw Error(error.kind(), path + ": " + error.what());
  }
}

void TargetFlags::declare(Arguments& arguments) {
  arguments.list("-s,--spec", "NAME=VALUE", specs, "Set a specialisation constant, by name or id");
  arguments.number("--subgroup-size", runtime::kMinSubgroupSize, runtime::kMaxSubgroupSize, subgroup_size,
                   "4, 8, 16, 32 or 64 (default: WEFT_SUBGROUP_SIZE, or 16)");
}

opt::Options TargetFlags::options_for(const ir::Module& module) const {
  if ((subgroup_size & (subgroup_size - 1)) != 0)
    fail_invalid("--subgroup-size {}: expected 4, 8, 16, 32 or 64", subgroup_size);
  opt::Options options;
  options.subgroup_size = subgroup_size != 0 ? subgroup_size : runtime::default_subgroup_size();
  // A constant that is set twice takes the later value.
  for (const std::string& text : specs) {
    const opt::SpecOverride given = spec_override(module, host::parse_assignment("--spec", text));
    std::erase_if(options.spec_overrides, [&](const auto& old) { return old.constant_id == given.constant_id; });
    options.spec_overrides.push_back(given);
  }
  return options;
}

}  // namespace weft::cli

#include "cli/shader_flags.h"

#include "binding/constants.h"
#include "cli/files.h"
#include "cli/load_guard.h"
#include "cli/values.h"
#include "ir/fail.h"
#include "ir/text.h"
#include "runtime/debugger.h"
#include "runtime/settings.h"

namespace weft::cli {
namespace {

opt::SpecOverride spec_override(const ir::Module& module, const Assignment& given) {
  const ir::SpecValue& spec = binding::find_constant(module, given.name);
  const ScalarType type = binding::type_of(spec);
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
  return glsl::load(path, glsl);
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
                   "4, 8, 16, 32 or 64 (default: WEFT_SUBGROUP_SIZE, or 8)");
}

opt::Options TargetFlags::options_for(const ir::Module& module) const {
  if ((subgroup_size & (subgroup_size - 1)) != 0)
    fail_invalid("--subgroup-size {}: expected 4, 8, 16, 32 or 64", subgroup_size);
  opt::Options options;
  options.subgroup_size = subgroup_size != 0 ? subgroup_size : runtime::default_subgroup_size();
  // A constant that is set twice takes the later value.
  for (const std::string& text : specs) {
    const opt::SpecOverride given = spec_override(module, parse_assignment("--spec", text));
    std::erase_if(options.spec_overrides, [&](const auto& old) { return old.constant_id == given.constant_id; });
    options.spec_overrides.push_back(given);
  }
  return options;
}

void DebugFlags::declare(Arguments& arguments) {
  arguments.heading("Debugging");
  arguments.text("--print-only", "X[,Y[,Z]]", print_only, "Let debugPrintfEXT print in this global invocation alone");
  arguments.real("--timeout", "SECONDS", timeout_seconds, "Stop a dispatch after this long, and say in which loop");
}

opt::DebugOptions DebugFlags::options() const {
  if (!(timeout_seconds >= 0)) fail_invalid("--timeout {}: expected a number of seconds", timeout_seconds);
  opt::DebugOptions options = runtime::default_debug_options();
  if (!print_only.empty()) options.print_only = runtime::parse_invocation("--print-only", print_only);
  if (timeout_seconds != 0) options.timeout_seconds = timeout_seconds;
  return options;
}

}  // namespace weft::cli

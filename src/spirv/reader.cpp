#include "spirv/reader.h"

#include "ir/call_graph.h"
#include "spirv/function/function_reader.h"
#include "spirv/module/capabilities.h"

namespace weft::spirv {
namespace {

/// Merely to list an input that differs between samples asks for each sample to be shaded.
void add_sample_inputs(Index& index, Globals& globals) {
  for (const u32 id : globals.interface()) {
    const Definition& declaration = index[id];
    if (declaration.opcode() != spv::OpVariable || declaration.instruction[3] != spv::StorageClassInput) continue;
    const Annotation* const built_in = index.decoration(declaration, spv::DecorationBuiltIn);
    const bool names_sample = built_in != nullptr && (built_in->literal() == spv::BuiltInSampleId ||
                                                      built_in->literal() == spv::BuiltInSamplePosition);
    if (names_sample || index.decoration(declaration, spv::DecorationSample) != nullptr) globals.variable(declaration);
  }
}

ir::Module read_module(Index& index, const ReadOptions& options) {
  index.build();
  Globals globals(index, options);
  std::vector<Binding> bindings(index.slot_count());
  Table<ir::FunctionId, ir::Function>& functions = globals.module.functions;
  while (functions.size() < globals.functions.size())
    functions.add(FunctionReader(globals, *globals.functions[functions.size()], bindings).run());
  index.current = {};
  const ir::CallGraph refuses_recursion(globals.module);
  if (globals.module.stage == ir::Stage::Fragment) add_sample_inputs(index, globals);
  if (options.keeps_unused) globals.add_unused_variables();
  globals.types.finish(!options.is_for_gpu);
  return std::move(globals.module);
}

/// Runs `work` on an index that is not yet built, and adds to any error the instruction that was being read.
template <class Work>
auto with_index(std::span<const u32> words, Work work) {
  Index index(words);
  try {
    return work(index);
  } catch (const Error& error) {
    if (!index.current) throw;
    const std::string cause = fmt::format("{} (at word {}, opcode {})", error.what(),
                                          index.binary.offset_of(index.current), index.current.opcode());
    // What such a capability allows may look invalid to a reader that knows nothing of it.
    if (!index.missing_capabilities.empty() && error.kind() != Error::Kind::Limit)
      fail_unsupported("{}: {}", describe_missing(index.missing_capabilities), cause);
    throw Error(error.kind(), (error.kind() == Error::Kind::Invalid ? "invalid SPIR-V: " : "") + cause);
  }
}

}  // namespace

ir::Module read(std::span<const u32> words, const ReadOptions& options) {
  return with_index(words, [&](Index& index) { return read_module(index, options); });
}

std::vector<EntryPoint> entry_points(std::span<const u32> words, std::string_view name) {
  return with_index(words, [&](Index& index) {
    std::vector<EntryPoint> found;
    for (u32 offset = kHeaderWords; offset < index.binary.size(); offset += index.current.size()) {
      const Instruction in = index.current = index.binary.at(offset);
      if (in.opcode() == spv::OpFunction) break;
      if (in.opcode() == spv::OpCapability) index.note_capability(in[1]);
      if (in.opcode() == spv::OpEntryPoint && (name.empty() || name == in.string(3)))
        found.push_back({std::string(in.string(3)), stage_of(in)});
    }
    return found;
  });
}

}  // namespace weft::spirv

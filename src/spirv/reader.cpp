#include "spirv/reader.h"

#include <algorithm>

#include "spirv/function_reader.h"

namespace weft::spirv {
namespace {

constexpr u32 kMaxCallDepth = 256;

/// Refuses recursion, and chains of calls past the limit.
class CallChecker {
 public:
  CallChecker(const ir::Module& module, std::span<const std::vector<ir::FunctionId>> callees)
      : module_(module), callees_(callees), heights_(callees.size()) {}

  /// The length of the longest chain of calls from `function`, itself included.
  u32 height(ir::FunctionId function, u32 depth) {
    u32& known = heights_[function.index];
    if (known == kNone) fail_invalid("the function '{}' is recursive", module_.functions[function].name);
    if (depth + known > kMaxCallDepth) fail_limit("calls nest deeper than the limit of {}", kMaxCallDepth);
    if (known != 0) return known;
    known = kNone;
    u32 below = 0;
    for (const ir::FunctionId callee : callees_[function.index]) below = std::max(below, height(callee, depth + 1));
    return known = below + 1;
  }

 private:
  const ir::Module& module_;
  std::span<const std::vector<ir::FunctionId>> callees_;
  std::vector<u32> heights_;  // kNone while a function's callees are being visited
};

ir::Module read_module(Index& index, const ReadOptions& options) {
  index.build();
  Globals globals(index, options);
  std::vector<Binding> bindings(index.slot_count());
  std::vector<std::vector<ir::FunctionId>> callees;
  while (callees.size() < globals.functions.size()) {
    FunctionRead next = FunctionReader(globals, *globals.functions[callees.size()], bindings).run();
    globals.module.functions.add(std::move(next.function));
    callees.push_back(std::move(next.callees));
  }
  index.current = {};
  CallChecker(globals.module, callees).height(globals.module.entry, 0);
  if (options.keeps_unused) globals.add_unused_variables();
  globals.types.finish();
  return std::move(globals.module);
}

/// Runs `work` on an index that is not yet built, and adds to any error the instruction that was being read.
template <class Work>
auto with_index(std::span<const u32> words, Work work) {
  Index index(words);
  try {
    return work(index);
  } catch (const Error& error) {
    if (!index.current || index.current.opcode() == spv::OpCapability) throw;
    throw Error(error.kind(), fmt::format("{}{} (at word {}, opcode {})",
                                          error.kind() == Error::Kind::Invalid ? "invalid SPIR-V: " : "", error.what(),
                                          index.binary.offset_of(index.current), index.current.opcode()));
  }
}

}  // namespace

ir::Module read(std::span<const u32> words, const ReadOptions& options) {
  return with_index(words, [&](Index& index) { return read_module(index, options); });
}

std::vector<EntryPoint> entry_points(std::span<const u32> words) {
  return with_index(words, [](Index& index) {
    std::vector<EntryPoint> found;
    for (u32 offset = kHeaderWords; offset < index.binary.size(); offset += index.current.size()) {
      const Instruction in = index.current = index.binary.at(offset);
      if (in.opcode() == spv::OpFunction) break;
      if (in.opcode() == spv::OpCapability) check_capability(in[1]);
      if (in.opcode() == spv::OpEntryPoint) found.push_back({std::string(in.string(3)), stage_of(in)});
    }
    return found;
  });
}

}  // namespace weft::spirv

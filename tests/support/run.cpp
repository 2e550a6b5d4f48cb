#include "support/run.h"

#include <atomic>
#include <deque>
#include <thread>

#include "base/fail.h"
#include "compiler/compile.h"
#include "compiler/native.h"
#include "compiler/pipeline.h"
#include "interp/interpreter.h"
#include "interp/vector_interpreter.h"
#include "support/guarded.h"
#include "support/vectorised.h"

namespace weft::test {
namespace {

struct Range {
  u32 first_x, end_x, y, z;
};

// One thread takes whole rows. Several take them in uneven pieces, which cut across any packing of workgroups.
std::vector<Range> ranges_of(const abi::Launch& launch, u32 threads) {
  const std::array<u32, 3>&first = launch.first_group, &count = launch.group_count;
  std::vector<Range> ranges;
  for (u32 z = 0; z < count[2]; ++z) {
    for (u32 y = 0; y < count[1]; ++y) {
      for (u32 x = 0, end = 0; x < count[0]; x = end) {
        end = threads == 1 ? count[0] : std::min<u32>(count[0], x + 1 + ranges.size() * 2 % 11);
        ranges.push_back({first[0] + x, first[0] + end, first[1] + y, first[2] + z});
      }
    }
  }
  return ranges;
}

void share_out(const abi::Launch& launch, u32 threads, const std::function<void(Range)>& run_range) {
  const std::vector<Range> ranges = ranges_of(launch, threads);
  // The second range starts before the first, so that a workgroup which should wait for an earlier one has to.
  std::atomic<size_t> next = 1;
  const auto work = [&] {
    for (size_t i = next++; i < ranges.size(); i = next++) run_range(ranges[i]);
  };
  std::vector<std::jthread> others;
  for (u32 i = 1; i < threads; ++i) others.emplace_back(work);
  while (!others.empty() && next == 1) std::this_thread::yield();
  if (!ranges.empty()) run_range(ranges[0]);
  work();
}

Buffers run_interpreted(const ir::Module& module, const Dispatch& dispatch) {
  const interp::Interpreter interpreter(module);
  return with_launch(module, dispatch, [&](const abi::Launch& launch) {
    share_out(launch, dispatch.threads, [&](Range r) { interpreter.run(launch, r.first_x, r.end_x, r.y, r.z); });
  });
}

Buffers run_compiled(const ir::Module& module, const Dispatch& dispatch, opt::VectorWidth width) {
  if (!compiler::is_supported())
    fail_unsupported("this CPU lacks {}, so the JIT cannot be tested", compiler::needed_features());
  opt::Options options = dispatch.options;
  options.vector_width = width;
  const compiler::Code code = compiler::compile(module, options);
  return with_launch(module, dispatch, [&](const abi::Launch& launch) {
    share_out(launch, dispatch.threads, [&](Range r) {
      const Guarded scratch(code.scratch_bytes + 2 * compiler::kScratchSlack, true);
      code.entry(&launch, scratch.bytes().data() + compiler::kScratchSlack, r.first_x, r.end_x, r.y, r.z);
    });
  });
}

std::vector<abi::Binding> bindings_of(const ir::Module& module, std::span<const abi::Descriptor> descriptors) {
  std::vector<abi::Binding> bindings;
  for (const ir::Variable& variable : module.variables) {
    abi::Binding& binding = bindings.emplace_back();
    if (!has_descriptor(variable.storage)) continue;
    if (variable.binding >= descriptors.size()) fail_invalid("the test gives nothing for binding {}", variable.binding);
    binding = {&descriptors[variable.binding], static_cast<u32>(descriptors.size() - variable.binding)};
  }
  return bindings;
}

}  // namespace

std::string_view name_of(Engine engine) {
  constexpr std::string_view kNames[] = {"the interpreter", "the interpreter after optimising", "the JIT",
                                         "the JIT with wide vectors"};
  return kNames[static_cast<u32>(engine)];
}

std::vector<Engine> engines() {
  if (compiler::wide_native_cpu() == nullptr) return {Engine::Interpreter, Engine::Optimised, Engine::Jit};
  return {Engine::Interpreter, Engine::Optimised, Engine::Jit, Engine::WideJit};
}

Buffers with_launch(const ir::Module& module, const Dispatch& dispatch,
                    const std::function<void(const abi::Launch&)>& use) {
  Buffers buffers = dispatch.buffers;
  std::deque<Guarded> copies;
  std::vector<abi::Descriptor> descriptors;
  for (const Buffer& buffer : buffers) {
    const std::span<std::byte> copy = copies.emplace_back(buffer.bytes.size(), dispatch.guards_start).bytes();
    std::copy(buffer.bytes.begin(), buffer.bytes.end(), copy.data());
    descriptors.push_back({.data = copy.data(), .size = static_cast<u32>(copy.size())});
  }
  const std::vector<abi::Binding> bindings = bindings_of(module, descriptors);
  abi::Launch launch{.bindings = bindings.data(), .group_count = dispatch.groups};
  std::copy(dispatch.push.bytes.begin(), dispatch.push.bytes.end(), launch.push.begin());
  if (dispatch.adjust) dispatch.adjust(launch, descriptors);

  use(launch);
  for (size_t i = 0; i < buffers.size(); ++i) {
    if (!copies[i].is_intact()) fail_internal("the shader wrote outside binding {}", i);
    std::copy_n(copies[i].bytes().data(), buffers[i].bytes.size(), buffers[i].bytes.data());
  }
  return buffers;
}

Buffers run(ir::Module module, const Dispatch& dispatch, Engine engine) {
  if (engine == Engine::Jit) return run_compiled(module, dispatch, opt::VectorWidth::Narrow);
  if (engine == Engine::WideJit) return run_compiled(module, dispatch, opt::VectorWidth::Wide);
  if (engine == Engine::Optimised) compiler::prepare_for_cpu(module, dispatch.options);
  if (engine == Engine::Interpreter) compiler::prepare_for_interpreter(module, dispatch.options);
  return run_interpreted(module, dispatch);
}

simd::Target target_with(u32 lanes) {
  simd::Target target{.lanes = lanes, .registers = lanes == 8 ? 16U : 32U, .slack = 4096};
  target.max_displacement = lanes == 4 ? 4096 : 1 << 28;
  target.masks_words = lanes != 4;
  target.divides_vectors = lanes == 16;
  target.native_atomics = lanes == 4 ? ~0U : lanes == 8 ? simd::bit_of(ir::AtomicKind::Add) : 0;
  // Tests' loops are short.
  target.costs.scalar_tail_interval = lanes == 8 ? 32 : 2;
  return target;
}

Buffers run_vectorised(ir::Module module, const Dispatch& dispatch, u32 lanes) {
  const simd::Target target = target_with(lanes);
  compiler::prepare_for_cpu(module, dispatch.options);
  compiler::make_vector_code(module, target, dispatch.options);
  return with_launch(module, dispatch, [&](const abi::Launch& launch) {
    share_out(launch, dispatch.threads, [&](Range r) {
      const Guarded scratch(module.scratch_bytes + 2 * target.slack, true);
      interp::run_vector_code(module, {lanes, scratch.bytes(), target.slack}, launch, r.first_x, r.end_x, r.y, r.z);
    });
  });
}

Buffers run_everywhere(const ir::Module& module, const Dispatch& dispatch) {
  Buffers expected = run(module, dispatch);
  for (const Engine engine : engines()) {
    if (engine == Engine::Interpreter) continue;
    const std::string wrong = difference(expected, run(module, dispatch, engine));
    if (!wrong.empty()) fail_internal("{} disagrees with the interpreter:\n{}", name_of(engine), wrong);
  }
  return expected;
}

}  // namespace weft::test

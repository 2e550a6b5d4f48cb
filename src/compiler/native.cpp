#include "compiler/native.h"

#include "base/fail.h"
#include "compiler/compile.h"
#include "targets/aarch64/aarch64.h"
#if defined(__x86_64__)
#include "targets/x86/x86.h"
#endif

namespace weft::compiler {
namespace {

targets::Cpu with_slack(targets::Cpu cpu) {
  cpu.vectors.slack = kScratchSlack;
  return cpu;
}

targets::Cpu describe_host() {
#if defined(__x86_64__)
  return x86::describe_avx2();
#else
  return aarch64::describe(aarch64::own_features());
#endif
}

}  // namespace

const targets::Cpu& native_cpu() {
  // Never destroyed: other threads may still be compiling when the program exits.
  static const auto* const cpu = new targets::Cpu(with_slack(describe_host()));
  return *cpu;
}

const targets::Cpu* wide_native_cpu() {
#if defined(__x86_64__)
  static const auto* const cpu = new targets::Cpu(with_slack(x86::describe_avx512()));
  if (cpu->is_present()) return cpu;
#endif
  return nullptr;
}

targets::Cpu foreign_cpu(std::string_view name) {
#if defined(__x86_64__)
  if (name == "avx2") return with_slack(x86::describe_avx2());
  if (name == "avx512") return with_slack(x86::describe_avx512());
#endif
  if (name == "aarch64") return with_slack(aarch64::describe(aarch64::kAllFeatures));
  if (name == "armv8.0") return with_slack(aarch64::describe({}));
  fail_invalid("there is no target `{}`. There are: native aarch64 armv8.0, and on x86 avx2 avx512", name);
}

bool is_supported() { return native_cpu().is_present(); }
std::string_view needed_features() { return native_cpu().needed_features; }
u32 native_lanes() { return native_cpu().vectors.lanes; }

}  // namespace weft::compiler

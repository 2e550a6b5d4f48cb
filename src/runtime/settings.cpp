#include "runtime/settings.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "base/fail.h"
#include "compiler/compile.h"
#include "runtime/threads/cores.h"

namespace weft::runtime {
namespace {

std::optional<u32> parse_number(std::string_view text, u32 least, u32 most) {
  u32 number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || number < least || number > most) return std::nullopt;
  return number;
}

}  // namespace

std::optional<std::string_view> setting(const char* name) {
  const char* text = std::getenv(name);
  if (!text || !*text) return std::nullopt;
  return text;
}

Engine default_engine() {
  const std::string_view name = setting("WEFT_ENGINE").value_or("jit");
  if (name == "interpreter") return Engine::Interpreter;
  if (name != "jit") fail_invalid("WEFT_ENGINE is '{}', but must be 'jit' or 'interpreter'", name);
  if (compiler::is_supported()) return Engine::Jit;
  static std::once_flag said;
  std::call_once(said, [] {
    const std::string note =
        fmt::format("weft: this CPU lacks {}, so shaders run on the interpreter\n", compiler::needed_features());
    std::fputs(note.c_str(), stderr);
  });
  return Engine::Interpreter;
}

bool is_check_asked() { return setting("WEFT_CHECK").value_or("0") != "0"; }

u32 default_thread_count() {
  const auto text = setting("WEFT_THREADS");
  if (!text) return std::min(usable_cores(), kMaxThreads);
  const auto count = parse_number(*text, 1, kMaxThreads);
  if (!count) fail_invalid("WEFT_THREADS is '{}', but must be a whole number from 1 to {}", *text, kMaxThreads);
  return *count;
}

u32 default_subgroup_size() {
  const std::string_view text = setting("WEFT_SUBGROUP_SIZE").value_or("16");
  const auto size = parse_number(text, kMinSubgroupSize, kMaxSubgroupSize);
  if (!size || !std::has_single_bit(*size))
    fail_invalid("WEFT_SUBGROUP_SIZE is '{}', but must be 4, 8, 16, 32 or 64", text);
  return *size;
}

}  // namespace weft::runtime

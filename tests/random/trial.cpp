#include "trial.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <sstream>

#include "check/checker.h"
#include "glsl/compile.h"
#include "ir/fail.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "opt/pipeline.h"
#include "opt/soft.h"
#include "spirv/writer/write.h"
#include "support/run.h"
#include "support/values.h"
#include "x86/compile.h"

namespace weft::test {
namespace {

/// A way to get a program's results.
struct Route {
  const char* name;
  bool (*applies)(const ir::Module&, const Setting&);
  Buffers (*run)(const ir::Module&, const Dispatch&);
};

bool always(const ir::Module& /*module*/, const Setting& /*setting*/) { return true; }

bool if_portable(const ir::Module& /*module*/, const Setting& setting) { return setting.is_portable; }

template <ir::Type kType>
bool if_wide(const ir::Module& module, const Setting& setting) {
  for (const ir::Function& function : module.functions)
    for (const ir::Value value : function.values())
      if (function.type(value) == kType) return setting.is_portable;
  return false;
}

// Nothing is wrong with these programs, so any report is a false alarm.
Buffers run_checked(const ir::Module& module, const Dispatch& dispatch) {
  const check::Checker checker(module, dispatch.options);
  return with_launch(module, dispatch, [&](const abi::Launch& launch) {
    for (const check::Report& report : checker.run(launch)) throw std::runtime_error(to_text(report));
  });
}

template <bool kFp64, bool kInt64>
Buffers run_soft(const ir::Module& module, const Dispatch& dispatch) {
  ir::Module soft = module;
  try {
    opt::lower_for_target(soft, {.soft_fp64 = kFp64, .soft_int64 = kInt64});
  } catch (const Error& error) {
    // These have no form on two words, and are refused by name.
    for (const char* refused : {"`atomic`", "`reduce`", "`inclusive_scan`", "`exclusive_scan`"})
      if (std::strstr(error.what(), refused) != nullptr) return run(module, dispatch);
    throw;
  }
  opt::optimise(soft, dispatch.options);
  return run(std::move(soft), dispatch);
}

Buffers run_written(const ir::Module& module, const Dispatch& dispatch) {
  ir::Module source = module;
  // Shader, every number type, every kind of subgroup op, narrow storage, rotation and float atomics.
  source.preamble = {.version = 0x10500,
                     .capabilities = {1, 9, 10, 11, 12, 22, 39, 61, 62, 63, 64, 65, 66, 67, 68, 4433, 4448, 6026, 6033},
                     .extensions = {"SPV_KHR_subgroup_rotate", "SPV_EXT_shader_atomic_float_add"}};
  spirv::prepare_for_gpu(source, {}, dispatch.options);
  const std::vector<u32> words = spirv::write({&source, 1});
  glsl::validate(words);
  return run(spirv::read(words, {.fuses = false}), dispatch);
}

constexpr Route kRoutes[] = {
    {"checker", if_portable, run_checked},
    {"optimised", always,
     [](const ir::Module& module, const Dispatch& dispatch) { return run(module, dispatch, Engine::Optimised); }},
    {"JIT", [](const ir::Module&, const Setting&) { return x86::is_supported(); },
     [](const ir::Module& module, const Dispatch& dispatch) { return run(module, dispatch, Engine::Jit); }},
    {"SPIR-V", if_portable, run_written},
    {"soft fp64", if_wide<ir::Type::F64>, run_soft<true, false>},
    {"soft int64", if_wide<ir::Type::I64>, run_soft<false, true>},
    {"soft fp64 and int64", if_wide<ir::Type::F64>, run_soft<true, true>},
};

Buffer input_buffer(ir::Type type, u64 seed) {
  Buffer buffer = random_buffer(type, kInputLength, seed);
  const Buffer edges = Buffer::of(type, edge_values(type));
  Random random(seed);
  const u32 size = byte_size(type);
  for (u32 i = 0; i < kInputLength; i += 1 + random.below(12))
    std::memcpy(&buffer.bytes[i * size], &edges.bytes[random.below(kEdgeCount) * size], size);
  return buffer;
}

Dispatch dispatch_for(const ir::Module& module, const Setting& setting) {
  Dispatch dispatch{.groups = setting.groups, .threads = setting.threads, .guards_start = setting.threads == 2};
  dispatch.options.subgroup_size = setting.subgroup_size;
  dispatch.options.robust = setting.is_robust;
  const u32 own_length =
      kOwnLength * module.invocation_count() * setting.groups[0] * setting.groups[1] * setting.groups[2];
  for (const ir::Variable& variable : module.variables) {
    if (variable.storage != ir::Storage::Buffer) continue;
    const ir::Type type = module.types[module.types[module.types[variable.type].members[0].type].element].scalar;
    const u64 seed = static_cast<u64>(type);
    dispatch.buffers.push_back(variable.is_readonly ? input_buffer(type, seed)
                                                    : random_buffer(type, own_length, ~seed));
  }
  return dispatch;
}

/// What the child leaves for its parent.
struct Note {
  std::array<char, 64> route, kind;
  std::array<char, 16384> detail;
};

template <size_t kSize>
void write_text(std::array<char, kSize>& to, std::string_view text) {
  to[text.copy(to.data(), kSize - 1)] = 0;
}

void take_routes(const ir::Module& module, const Setting& setting, std::string_view only_route, Note& note) {
  try {
    write_text(note.route, "interpreter");
    ir::verify(module);
    const Dispatch dispatch = dispatch_for(module, setting);
    const Buffers expected = run(module, dispatch);
    for (const Route& route : kRoutes) {
      if (!route.applies(module, setting) || (!only_route.empty() && only_route != route.name)) continue;
      write_text(note.route, route.name);
      write_text(note.detail, difference(expected, route.run(module, dispatch)));
      if (note.detail[0] != 0) return write_text(note.kind, "a difference");
    }
  } catch (const std::exception& error) {
    write_text(note.kind, "an error");
    write_text(note.detail, error.what());
  }
}

}  // namespace

std::optional<Failure> try_program(const ir::Module& module, const Setting& setting, std::string_view only_route) {
  constexpr rlimit kHangSeconds{30, 30}, kNoCore{0, 0};
  static Note& note =
      *static_cast<Note*>(mmap(nullptr, sizeof(Note), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  note = {};
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (child == 0) {
    setrlimit(RLIMIT_CPU, &kHangSeconds);
    setrlimit(RLIMIT_CORE, &kNoCore);
    take_routes(module, setting, only_route, note);
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  if (status != 0)
    return Failure{note.route.data(), WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "an early exit"};
  if (note.kind[0] == 0) return std::nullopt;
  return Failure{note.route.data(), note.kind.data(), note.detail.data()};
}

std::string write_case(const ir::Module& module, const Setting& setting) {
  return fmt::format("// groups {} {} {} subgroup {} threads {} robust {:d} portable {:d}\n{}", setting.groups[0],
                     setting.groups[1], setting.groups[2], setting.subgroup_size, setting.threads, setting.is_robust,
                     setting.is_portable, ir::print(module));
}

Setting setting_of_case(const std::string& text) {
  Setting setting;
  std::string label;
  std::istringstream line(text.substr(text.find("// groups")));
  line.exceptions(std::ios::failbit);
  line >> label >> label >> setting.groups[0] >> setting.groups[1] >> setting.groups[2] >> label >>
      setting.subgroup_size >> label >> setting.threads >> label >> setting.is_robust >> label >> setting.is_portable;
  return setting;
}

}  // namespace weft::test

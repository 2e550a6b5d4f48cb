#include "trial.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <numeric>
#include <sstream>

#include "base/fail.h"
#include "check/checker.h"
#include "compiler/compile.h"
#include "compiler/pipeline.h"
#include "drawn.h"
#include "glsl/compile.h"
#include "ir/text/text.h"
#include "ir/verify.h"
#include "lower/soft.h"
#include "pictures.h"
#include "spirv/writer/write.h"
#include "support/run.h"
#include "support/values.h"
#include "support/vectorised.h"

namespace weft::test {
namespace {

/// A way to get a program's results.
struct Route {
  const char* name;
  bool (*applies)(const ir::Module&, const Setting&);
  Buffers (*run)(const ir::Module&, const Dispatch&);
};

/// Thrown by a route that rightly has no answer for a program.
struct Refusal {};

bool always(const ir::Module& /*module*/, const Setting& /*setting*/) { return true; }

bool if_portable(const ir::Module& /*module*/, const Setting& setting) { return setting.is_portable; }

bool if_cpu_is_wide(const ir::Module& /*module*/, const Setting& /*setting*/) {
  return engines().back() == Engine::WideJit;
}

bool if_drawable(const ir::Module& module, const Setting& /*setting*/) { return can_be_drawn(module); }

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
    lower::lower_for_target(soft, {.soft_fp64 = kFp64, .soft_int64 = kInt64});
  } catch (const Error& error) {
    // These have no form on two words, and are refused by name.
    for (const char* refused : {"`atomic`", "`reduce`", "`inclusive_scan`", "`exclusive_scan`"})
      if (std::strstr(error.what(), refused) != nullptr) throw Refusal();
    throw;
  }
  compiler::optimise(soft, dispatch.options);
  return run(std::move(soft), dispatch);
}

Buffers run_written(const ir::Module& module, const Dispatch& dispatch) {
  ir::Module source = module;
  // Shader, every number type, every kind of subgroup op, narrow storage, non-uniform descriptors, rotation and float
  // atomics.
  source.preamble = {
      .version = 0x10500,
      .capabilities = {1, 9, 10, 11, 12, 22, 39, 61, 62, 63, 64, 65, 66, 67, 68, 4433, 4448, 5301, 5308, 6026, 6033},
      .extensions = {"SPV_KHR_subgroup_rotate", "SPV_EXT_shader_atomic_float_add"}};
  spirv::prepare_for_gpu(source, {}, dispatch.options);
  const std::vector<u32> words = spirv::write({&source, 1});
  glsl::validate(words);
  return run(spirv::read(words, {.fuses = false}), dispatch);
}

Buffers run_compiled(const ir::Module& module, const Dispatch& dispatch) { return run(module, dispatch, Engine::Jit); }

template <u32 kLanes>
Buffers run_on_vectors(const ir::Module& module, const Dispatch& dispatch) {
  return run_vectorised(module, dispatch, kLanes);
}

constexpr Route kRoutes[] = {
    {"checker", if_portable, run_checked},
    {"optimised", always,
     [](const ir::Module& module, const Dispatch& dispatch) { return run(module, dispatch, Engine::Optimised); }},
    {"4 lanes", always, run_on_vectors<4>},
    {"8 lanes", always, run_on_vectors<8>},
    {"16 lanes", always, run_on_vectors<16>},
    {"JIT", always, run_compiled},
    {"wide JIT", if_cpu_is_wide,
     [](const ir::Module& module, const Dispatch& dispatch) { return run(module, dispatch, Engine::WideJit); }},
    {"vertices", if_drawable, run_as_vertices},
    {"fragments", if_drawable, run_as_fragments},
    {"SPIR-V", if_portable, run_written},
    {"soft fp64", if_wide<ir::Type::F64>, run_soft<true, false>},
    {"soft int64", if_wide<ir::Type::I64>, run_soft<false, true>},
    {"soft fp64 and int64", if_wide<ir::Type::F64>, run_soft<true, true>},
};

/// Random numbers with edge values among them, from `first` on in a sequence that is the same for each type.
Buffer numbers(ir::Type type, size_t bytes, u32 first) {
  constexpr u32 kPeriod = 2039;
  static std::array<Buffer, ir::kTypeCount> sequences;
  Buffer& sequence = sequences[static_cast<u32>(type)];
  const u32 size = byte_size(type);
  if (sequence.bytes.empty()) {
    Random random(static_cast<u64>(type));
    sequence = random_buffer(type, kPeriod, random.bits());
    const Buffer edges = Buffer::of(type, edge_values(type));
    for (u32 i = 0; i < kPeriod; i += 1 + random.below(12))
      std::memcpy(&sequence.bytes[i * size], &edges.bytes[random.below(kEdgeCount) * size], size);
  }
  Buffer buffer(type, bytes / size);
  for (size_t done = 0, from = first * size; done < bytes; from = 0) {
    const size_t count = std::min(bytes - done, sequence.bytes.size() - from);
    std::memcpy(&buffer.bytes[done], &sequence.bytes[from], count);
    done += count;
  }
  return buffer;
}

/// By binding.
using Pictures = std::map<u32, Picture>;

/// An image's texels are a buffer too, and so end at unmapped memory.
Buffers buffers_for(const ir::Module& module, const Setting& setting, Pictures& pictures) {
  const u32 owners = module.invocation_count() * setting.groups[0] * setting.groups[1] * setting.groups[2];
  const u32 own_length = kOwnLength * owners;
  Buffers buffers;
  for (const ir::Variable& variable : module.variables) {
    if (variable.storage == ir::Storage::Resource) {
      for (const Picture& picture : pictures_of(module, variable, owners)) {
        pictures[buffers.size()] = picture;
        buffers.push_back(numbers(ir::Type::I8, picture.shape.bytes(), 0));
      }
    }
    if (variable.storage != ir::Storage::Buffer || variable.binding < buffers.size()) continue;
    const ir::DataType& whole = module.types[variable.type];
    const ir::Member& records = (whole.is_block ? whole : module.types[whole.element]).members[0];
    const ir::DataType &array = module.types[records.type], &record = module.types[array.element];
    const size_t bytes = records.offset + array.stride * (variable.is_readonly ? kInputLength : own_length);
    for (u32 i = 0; i < (whole.is_block ? 1 : kDescriptorCount); ++i)
      buffers.push_back(numbers(record.kind == ir::DataType::Kind::Scalar ? record.scalar : ir::Type::I8, bytes,
                                variable.is_readonly ? 100 * i : kInputLength));
  }
  return buffers;
}

Dispatch dispatch_for(const ir::Module& module, const Setting& setting) {
  std::vector<u32> push(kPushLength);
  std::iota(push.begin(), push.end(), 0);
  Pictures pictures;
  Dispatch dispatch{.buffers = buffers_for(module, setting, pictures),
                    .groups = setting.groups,
                    .push = push,
                    .guards_start = setting.guards_start};
  dispatch.options.subgroup_size = setting.subgroup_size;
  dispatch.options.robust = setting.is_robust;
  dispatch.options.trusts_inner_indices = setting.trusts_inner_indices;
  dispatch.options.skip = {setting.skipped};
  dispatch.adjust = [pictures, views = std::map<u32, abi::ImageView>()](
                        abi::Launch&, std::span<abi::Descriptor> descriptors) mutable {
    for (auto& [binding, picture] : pictures) {
      picture.shape.data = descriptors[binding].data;
      descriptors[binding] = {.image = &(views[binding] = picture.shape.view()), .sampler = &picture.sampler};
    }
  };
  return dispatch;
}

/// What the child leaves for its parent.
struct Note {
  std::array<char, 64> route, kind;
  std::array<char, 16384> detail;
  std::array<bool, std::size(kRoutes)> has_agreed;
};

template <size_t kSize>
void write_text(std::array<char, kSize>& to, std::string_view text) {
  to[text.copy(to.data(), kSize - 1)] = 0;
}

void take_routes(const ir::Module& module, const Setting& setting, Dispatch dispatch, std::string_view only_route,
                 Note& note) {
  try {
    write_text(note.route, "interpreter");
    ir::verify(module);
    const Buffers expected = run(module, dispatch);
    for (const Route& route : kRoutes) {
      if (!route.applies(module, setting) || !std::string_view(route.name).ends_with(only_route)) continue;
      write_text(note.route, route.name);
      dispatch.threads = route.run == run_compiled ? setting.threads : 1;
      try {
        write_text(note.detail, difference(expected, route.run(module, dispatch)));
      } catch (const Refusal&) {
        continue;
      }
      if (note.detail[0] != 0) return write_text(note.kind, "a difference");
      note.has_agreed[&route - kRoutes] = true;
    }
  } catch (const std::exception& error) {
    write_text(note.kind, "an error");
    write_text(note.detail, error.what());
  }
}

}  // namespace

std::optional<Failure> try_program(const ir::Module& module, const Setting& setting, std::string_view only_route,
                                   RouteCounts* counts) {
  constexpr rlimit kHangSeconds{10, 10}, kNoCore{0, 0};
  static Note& note =
      *static_cast<Note*>(mmap(nullptr, sizeof(Note), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  note = {};
  Dispatch dispatch = dispatch_for(module, setting);
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (child == 0) {
    setrlimit(RLIMIT_CPU, &kHangSeconds);
    setrlimit(RLIMIT_CORE, &kNoCore);
    take_routes(module, setting, std::move(dispatch), only_route, note);
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  for (size_t i = 0; i < std::size(kRoutes) && counts != nullptr; ++i)
    if (kRoutes[i].applies != if_cpu_is_wide || if_cpu_is_wide(module, setting))
      (*counts)[kRoutes[i].name] += note.has_agreed[i];
  if (status != 0)
    return Failure{note.route.data(), WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "an early exit"};
  if (note.kind[0] == 0) return std::nullopt;
  return Failure{note.route.data(), note.kind.data(), note.detail.data()};
}

std::string write_case(const ir::Module& module, const Setting& setting) {
  return fmt::format(
      "// groups {} subgroup {} threads {} guards_start {:d} robust {:d} trusting {:d} portable {:d} skip {}\n{}",
      fmt::join(setting.groups, " "), setting.subgroup_size, setting.threads, setting.guards_start, setting.is_robust,
      setting.trusts_inner_indices, setting.is_portable, setting.skipped, ir::print(module));
}

Setting setting_of_case(const std::string& text) {
  Setting setting;
  std::string label;
  std::istringstream line(text.substr(text.find("// groups")));
  line.exceptions(std::ios::failbit);
  line >> label >> label >> setting.groups[0] >> setting.groups[1] >> setting.groups[2] >> label >>
      setting.subgroup_size >> label >> setting.threads >> label >> setting.guards_start >> label >>
      setting.is_robust >> label >> setting.trusts_inner_indices >> label >> setting.is_portable >> label >>
      setting.skipped;
  return setting;
}

}  // namespace weft::test

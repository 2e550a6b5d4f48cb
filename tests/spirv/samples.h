// Small modules that between them use all that the reader takes. Several tests run over them.
#pragma once

#include <functional>
#include <ostream>

#include "support/run.h"
#include "weft/error.h"

namespace weft::test {

/// Invocation x of 16 finds x in word x of binding 0, and leaves its answer there. Word i of binding 1 and of the
/// push constants is 100 + i.
struct Sample {
  const char* name;
  std::function<std::vector<u32>()> words;
  std::function<u32(u32 x)> answer;  ///< None for a module that is not run.
};

inline void PrintTo(const Sample& sample, std::ostream* out) { *out << sample.name; }

inline constexpr u32 kSampleInvocations = 16;

std::vector<Sample> glsl_samples();
std::vector<Sample> assembly_samples();
std::vector<Sample> pointer_samples();
/// Other stages, and images.
std::vector<Sample> interface_samples();
std::vector<Sample> all_samples();
std::vector<u32> sample_named(std::string_view name);

Dispatch sample_dispatch();
/// Runs on every engine, and gives binding 0.
std::vector<u32> run_sample(const ir::Module& module, const Dispatch& dispatch = sample_dispatch());

/// `source` defines `uint f(uint x)`.
std::vector<u32> from_function(std::string_view source);

/// The parts of a module that are not the same in every sample. `body` goes on from a block that has `%x` and `%out`,
/// and ends its last block. A name like `%u7` is that unsigned constant.
struct Assembly {
  std::string capabilities, decorations, globals, body, functions;
  u32 version = 0x10500;
  const char* addressing = "Logical";

  std::vector<u32> operator()() const;
};

/// The message of the error that `action` must throw.
std::string error_of(Error::Kind kind, const std::function<void()>& action);

}  // namespace weft::test

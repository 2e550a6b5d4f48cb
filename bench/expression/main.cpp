// Races the example's expression compiler against clang: the time to compile, and to run on one thread.
// The first argument, if there is one, names the C compiler.
#include <dlfcn.h>
#include <fmt/core.h>

#include <cmath>
#include <fstream>
#include <random>
#include <regex>

#include "../host.h"
#include "expression.h"

namespace {

constexpr const char* kExpressions[] = {
    "2.5 * x + y",
    "sqrt(x * x + y * y + z * z)",
    "x < y ? (x - z) / (y + 1.5) : min(x * y, z) + abs(x - 0.5)",
    "((((0.25 * x + 1.5) * x - 2.5) * x + 0.75) * x - y) * x + z",
    "max(0.0, min(1.0, (x - y) * z + 0.5)) * 255.0 + floor(y * 4.0)",
};

/// Four columns of this many floats fit the second-level cache, so memory does not hide the code's speed.
constexpr std::size_t kRows = 16384;

using Compiled = void(std::size_t, const float*, const float*, const float*, float*);

template <class Work>
double median_seconds(std::size_t turns, const Work& work) {
  std::vector<double> times(turns);
  for (double& time : times) time = seconds_for(work);
  return median(std::move(times));
}

/// C that gives clang every chance: no headers, no doubles and no aliasing.
std::string c_source(const std::string& expression) {
  std::string body = std::regex_replace(expression, std::regex(R"(\d+\.\d+)"), "$&f");
  body = std::regex_replace(body, std::regex("abs|min|max"), "f$&");
  body = std::regex_replace(body, std::regex("[a-z]{3,}"), "__builtin_$&f");
  return "void run(unsigned long count, const float* xs, const float* ys, const float* zs, float* restrict results) {\n"
         "  for (unsigned long i = 0; i < count; ++i) {\n"
         "    const float x = xs[i], y = ys[i], z = zs[i];\n"
         "    results[i] = " +
         body + ";\n  }\n}\n";
}

struct Rival {
  double compile_seconds;
  Compiled* run;
};

/// Only making the object file is timed, and not linking or loading it.
Rival compile_in_c(const std::string& compiler, const std::string& expression, const std::string& stem) {
  std::ofstream(stem + ".c") << c_source(expression);
  const double seconds = median_seconds(9, [&] {
    run_program({compiler, "-O2", "-march=native", "-fno-math-errno", "-fPIC", "-c", stem + ".c", "-o", stem + ".o"});
  });
  run_program({compiler, "-shared", stem + ".o", "-o", stem + ".so", "-lm"});
  void* library = dlopen((stem + ".so").c_str(), RTLD_NOW);
  if (library == nullptr) throw std::runtime_error(dlerror());
  return {seconds, reinterpret_cast<Compiled*>(dlsym(library, "run"))};
}

void race(const std::string& expression, const Rival& rival) {
  std::mt19937 random(1);
  std::vector<float> inputs(3 * kRows), results(kRows);
  for (float& input : inputs) input = std::uniform_real_distribution<float>()(random);
  const auto run = [&](const auto& code, std::vector<float>& out) {
    return median_seconds(101, [&] { code(kRows, &inputs[0], &inputs[kRows], &inputs[2 * kRows], out.data()); });
  };

  const double compile_seconds = median_seconds(101, [&] { compile_expression(expression); });
  const Expression compiled = compile_expression(expression);
  std::vector<float> expected(kRows);
  run(rival.run, expected);
  // Rounds interleave, so that noise hits both alike.
  double theirs = INFINITY, ours = INFINITY;
  for (int round = 0; round < 50; ++round) {
    theirs = std::min(theirs, run(rival.run, results));
    std::fill(results.begin(), results.end(), NAN);
    ours = std::min(ours, run(compiled, results));
  }
  // The two need not fuse the same multiplies, so the last bits may differ.
  for (std::size_t i = 0; i < kRows; ++i)
    if (!(std::abs(results[i] - expected[i]) <= 1e-4F * (1 + std::abs(expected[i]))))
      throw std::runtime_error(fmt::format("{} gives {}, and in C {}", expression, results[i], expected[i]));

  fmt::print("| `{}` | {:.3f} | {:.1f} | 1/{:.0f} | {:.2f} | {:.2f} | {:.2f}x |\n", expression, compile_seconds * 1e3,
             rival.compile_seconds * 1e3, rival.compile_seconds / compile_seconds, ours * 1e6, theirs * 1e6,
             ours / theirs);
}

}  // namespace

int main(int argc, char** argv) try {
  setenv("WEFT_THREADS", "1", 1);
  const TemporaryFolder folder;
  fmt::print("| Expression | Weft compiles, ms | C compiles, ms | Ratio | Weft runs, us | C runs, us | Ratio |\n");
  fmt::print("|---|--:|--:|--:|--:|--:|--:|\n");
  int number = 0;
  for (const char* expression : kExpressions)
    race(expression,
         compile_in_c(argc > 1 ? argv[1] : "clang", expression, fmt::format("{}/{}", folder.path, ++number)));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

// The host's side of printing and time limits: see lower/debug.h for the shader's.
#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <utility>

#include "ir/abi.h"
#include "opt/options.h"

namespace weft::runtime {

/// Which invocations print.
struct PrintFilter {
  enum class Kind : u8 {
    Invocation,  ///< One of a dispatch, or the fragments of the pixel with its x and y.
    Pixel,
    Vertex,
    Primitive,  ///< Or patch, in tessellation and geometry shaders.
  };

  /// Reads "X[,Y[,Z]]", "pixel:X,Y", "vertex:N" or "primitive:N". `source` names the flag or the variable in an error.
  static PrintFilter parse(std::string_view source, std::string_view text);
  bool admits(ir::Stage stage) const;
  /// For a dispatch, whose own code does the filtering.
  void apply_to(opt::DebugOptions& options) const;

  Kind kind = Kind::Invocation;
  std::array<u32, 3> id{};
};

using Pixel = std::array<u32, 2>;
/// Reads "X,Y".
Pixel parse_pixel(std::string_view source, std::string_view text);
/// WEFT_PIXEL.
std::optional<Pixel> default_pixel();
/// WEFT_PRINT_ONLY, or else that pixel.
std::optional<PrintFilter> default_print_filter();
/// Prints, with that filter and WEFT_TIMEOUT's limit.
opt::DebugOptions default_debug_options();

/// While one lives, the lines that this thread's dispatches print go to it, and not to standard output.
class PrintCapture {
 public:
  /// Takes a line without its end. An empty function captures nothing.
  using Sink = std::function<void(std::string_view)>;

  explicit PrintCapture(const Sink& sink) : outer_(std::exchange(current_, sink ? &sink : current_)) {}
  ~PrintCapture() { current_ = outer_; }
  PrintCapture(const PrintCapture&) = delete;
  void operator=(const PrintCapture&) = delete;

  static const Sink* current() { return current_; }

 private:
  static inline thread_local const Sink* current_ = nullptr;
  const Sink* outer_;
};

/// To this thread's capture, or else to standard output.
void print_lines(std::span<const std::string> lines);

/// Safe to share between threads: each dispatch has an area of its own.
class Debugger {
 public:
  /// None for a kernel that neither prints nor has a time limit.
  static std::unique_ptr<const Debugger> make(const ir::Module& module, const opt::DebugOptions& options);
  Debugger(const ir::Module& module, double timeout_seconds);

  /// Calls `dispatch` on a copy of `launch` that has an area, and then prints to standard output what the shader
  /// printed. Throws Error::Kind::Limit if the time ran out.
  void watch(const abi::Launch& launch, const std::function<void(const abi::Launch&)>& dispatch) const;

  /// For `dispatch` to call before it starts more workgroups. Once the time has run out it throws, to watch().
  static void check_time(const abi::Launch& launch);

  struct Line {
    u32 group_x, local_index;
    std::string text;
  };
  using Wanted = std::function<bool(u32 group_x, u32 local_index)>;
  /// Empties an area of its prints, while no kernel is using it, and gives those that are wanted in order.
  std::vector<Line> take_prints(std::byte* area, const Wanted& is_wanted) const;

 private:
  void print_records(std::byte* area) const;
  [[noreturn]] void fail_timeout(const std::byte* area) const;
  std::string place_of(ir::Location location) const;

  ir::Module source_;  // its strings and locations alone
  double timeout_seconds_;
};

}  // namespace weft::runtime

// What the checker can know of the world outside a kernel. Each part may be missing.
#pragma once

#include <functional>

#include "check/report.h"

namespace weft::check {

class WrittenMemory;

/// The vertices, primitives or fragments that the kernel of a graphics stage is working on. An invocation goes by its
/// global id.
class StageWork {
 public:
  enum class Output : u8 {
    Unused,
    Used,
    Varying,    ///< The next stage may have no use for it.
    RealColor,  ///< A float on its way to a colour attachment.
  };

  /// A helper invocation or a spare lane is not, and is blamed for nothing.
  virtual bool is_real(u32 invocation) const = 0;
  /// Fills in `who` and `invocation`.
  virtual void identify(u32 invocation, Site& site) const = 0;
  /// What a raw store is of.
  virtual Output output_at(const std::byte* base, i32 offset) const = 0;
  /// It is no fault unless it passes the tests that follow. `origin` says where it arose, but not for whom.
  virtual void note_nan(const std::byte* output, const Site& origin) const = 0;

 protected:
  ~StageWork() = default;
};

struct Surroundings {
  /// The memory that device addresses may reach. With none given, they are trusted.
  std::span<const std::span<std::byte>> addressable;
  WrittenMemory* written = nullptr;
  const StageWork* stage = nullptr;
  std::function<void()> poll;  ///< Is called before each workgroup, and may throw.
};

}  // namespace weft::check

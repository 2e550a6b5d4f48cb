// The memory in which a running kernel keeps its shared and private variables.
#pragma once

#include <memory>

#include "base/id.h"
#include "base/pages.h"

namespace weft::runtime {

/// Borrows this thread's scratch area. One that is borrowed is never moved or lent again, so a kernel that is run from
/// within another gets an area of its own. The thread keeps the largest.
class Scratch {
 public:
  explicit Scratch(u32 bytes);
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  /// As compiler::Entry wants it. What it holds at first is arbitrary.
  std::byte* data() const;

 private:
  std::unique_ptr<Pages> pages_;
};

}  // namespace weft::runtime

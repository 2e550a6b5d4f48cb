// A host that can be made to refuse memory and threads, to the driver and to everything else in this program.
#pragma once

#include <pthread.h>

#include "base/id.h"

namespace weft::test {

/// While it lasts, `count` requests to `new` and `mmap` fail, after `granted` have succeeded.
class MemoryRefusal {
 public:
  static constexpr i64 kAll = i64{1} << 40;

  MemoryRefusal(i64 granted, i64 count);
  ~MemoryRefusal();
  MemoryRefusal(const MemoryRefusal&) = delete;
  MemoryRefusal& operator=(const MemoryRefusal&) = delete;

  static bool has_refused();
};

/// While it lasts, no thread can start.
class ThreadRefusal {
 public:
  ThreadRefusal();
  ~ThreadRefusal();
  ThreadRefusal(const ThreadRefusal&) = delete;
  ThreadRefusal& operator=(const ThreadRefusal&) = delete;

 private:
  pthread_attr_t usual_{};
};

/// Those that `new` has given and `delete` has not taken back.
i64 live_blocks();

}  // namespace weft::test

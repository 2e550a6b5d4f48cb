#include "runtime/scratch.h"

#include <bit>
#include <utility>

#include "compiler/compile.h"

namespace weft::runtime {
namespace {

// A plain pointer, since the host program's static destructors may dispatch after this thread's own have run.
thread_local Pages* idle_scratch = nullptr;

struct ScratchReaper {
  ~ScratchReaper() { delete std::exchange(idle_scratch, nullptr); }
};

}  // namespace

Scratch::Scratch(u32 bytes) : pages_(std::exchange(idle_scratch, nullptr)) {
  const size_t needed = size_t{bytes} + size_t{2} * compiler::kScratchSlack;
  if (pages_ && pages_->size() >= needed) return;
  thread_local const ScratchReaper reaper;
  pages_ = std::make_unique<Pages>(std::bit_ceil(needed));
}

Scratch::~Scratch() {
  if (idle_scratch == nullptr || idle_scratch->size() < pages_->size())
    delete std::exchange(idle_scratch, pages_.release());
}

std::byte* Scratch::data() const { return pages_->data() + compiler::kScratchSlack; }

}  // namespace weft::runtime

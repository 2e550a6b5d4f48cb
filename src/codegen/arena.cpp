// A bump allocator over dual-mapped chunks. Each chunk is mapped twice, once to write and once to run, so that new code
// can join running code on a page although no mapping is ever both writable and executable:
//
//   to write  rw-  |            | free          |     unmapped once the chunk is closed
//   to run    r-x  | a | b  | c | free          |     unmapped once it is closed and a, b and c have no owner
//
// No byte is written twice, so code is never changed under a core that runs it.
#include "codegen/arena.h"

#include <linux/membarrier.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <mutex>
#include <new>

#include "base/fail.h"
#include "base/pages.h"

namespace weft::codegen {
namespace {

// One small kernel can keep this much alive.
constexpr size_t kChunkBytes = size_t{64} << 10;

std::shared_ptr<u8> own_mapping(void* start, size_t size) {
  if (start == MAP_FAILED) throw std::bad_alloc();
  return {static_cast<u8*>(start), [size](u8* mapped) { munmap(mapped, size); }};
}

void make_executable(u8* start, size_t size) {
  if (mprotect(start, size, PROT_READ | PROT_EXEC) != 0)
    fail_unsupported("this system does not let a program make memory executable: {}", std::strerror(errno));
}

void flush_instruction_cache(u8* start, size_t size) {
  __builtin___clear_cache(reinterpret_cast<char*>(start), reinterpret_cast<char*>(start + size));
#if defined(__aarch64__)
  // That reaches every core's cache, but not what another core has already fetched, perhaps from past the end of the
  // code before. A process has to register first. Should the kernel refuse, only that rare case is left open.
  const auto barrier = [](int command) { return syscall(SYS_membarrier, command, 0, 0) == 0; };
  if (!barrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE) &&
      barrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE))
    barrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE);
#endif
}

class OpenChunk {
 public:
  bool has_room(size_t size) const { return to_run_ && used_ + size <= kChunkBytes; }

  /// Has no room where pages cannot be mapped twice, as under some emulators.
  static OpenChunk make() {
    OpenChunk chunk;
    chunk.to_write_ =
        own_mapping(mmap(nullptr, kChunkBytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0), kChunkBytes);
    // An old size of zero asks for a second mapping of the same pages. Unlike a memfd, this needs no descriptor and
    // does not count against the limit on the size of files.
    void* const second = mremap(chunk.to_write_.get(), 0, kChunkBytes, MREMAP_MAYMOVE);
    if (second == MAP_FAILED) return {};
    chunk.to_run_ = own_mapping(second, kChunkBytes);
    make_executable(chunk.to_run_.get(), kChunkBytes);
    return chunk;
  }

  std::shared_ptr<const u8> append(std::span<const u8> bytes) {
    const size_t start = std::exchange(used_, used_ + bytes.size() + -bytes.size() % kCodeAlignment);
    std::memcpy(to_write_.get() + start, bytes.data(), bytes.size());
    flush_instruction_cache(to_run_.get() + start, bytes.size());
    return {to_run_, to_run_.get() + start};
  }

 private:
  std::shared_ptr<u8> to_write_, to_run_;
  size_t used_ = 0;
};

std::shared_ptr<const u8> place_alone(std::span<const u8> bytes) {
  const size_t size = bytes.size() + -bytes.size() % page_size();
  const std::shared_ptr<u8> pages =
      own_mapping(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0), size);
  std::memcpy(pages.get(), bytes.data(), bytes.size());
  make_executable(pages.get(), size);
  flush_instruction_cache(pages.get(), bytes.size());
  return pages;
}

struct Arena {
  std::mutex mutex;
  OpenChunk chunk;
};

Arena& the_arena() {
  // Never destroyed: other threads may still be compiling when the program exits.
  static auto* const arena = new Arena;
  // A child process shares the open chunk with its parent, which goes on filling it.
  const auto start_afresh = [] {
    arena->chunk = {};
    arena->mutex.unlock();
  };
  [[maybe_unused]] static const int once =
      pthread_atfork([] { arena->mutex.lock(); }, [] { arena->mutex.unlock(); }, start_afresh);
  return *arena;
}

}  // namespace

std::shared_ptr<const u8> place_code(std::span<const u8> bytes) {
  if (bytes.size() > kChunkBytes / 4) return place_alone(bytes);
  Arena& arena = the_arena();
  const std::lock_guard lock(arena.mutex);
  if (!arena.chunk.has_room(bytes.size())) arena.chunk = OpenChunk::make();
  return arena.chunk.has_room(bytes.size()) ? arena.chunk.append(bytes) : place_alone(bytes);
}

}  // namespace weft::codegen
